// Follows the server's jobs and lessons. They live there, so a reload loses none of them.

import { call } from "./api.js";
import { announce, pause } from "./dom.js";
import { notify, report, showNotices } from "./notices.js";
import { go } from "./route.js";
import { bytes, explanation, number, word } from "./words.js";

const POLL_MS = 700;
const FINISHED_SHOWN = 2;
// By how the server's stages begin.
const STAGES = {
  Download: "downloading",
  Prepar: "preparing",
  "Embedding text": "preparing",
  Waiting: "waiting",
  "Indexing videos": "addingVideos",
  Indexing: "adding",
  "Reading the writing": "readingWriting",
};
let [revision, polls] = [null, 0];

export async function poll() {
  const mine = ++polls;
  try {
    const activity = await call("GET", "activity");
    if (mine !== polls) return;
    showNotices([...activity.ingests.map(ingestNotice), ...recent(activity.lessons).map(lessonNotice)]);
    if (revision !== null && revision !== activity.revision) announce("revision");
    revision = activity.revision;
  } catch (error) {
    if (mine === polls) showNotices([{ key: "lost", text: error.message }]);
  }
}

export async function keepPolling() {
  for (;;) {
    await pause(POLL_MS);
    if (!document.hidden) await poll();
  }
}

// Asks the server for a change, and shows its effect at once. Undefined if it was refused.
export async function act(method, path, json) {
  const reply = await call(method, path, { json }).catch(report);
  await poll();
  return reply;
}

const isOver = (job) => !job || ["done", "failed"].includes(job.state);

// All that still run or need attention, and the last few of the others.
function recent(lessons) {
  const settled = lessons.filter(({ job }) => !job || job.state === "done");
  const shown = settled.slice(settled.at(-1)?.job ? -FINISHED_SHOWN : -1);
  return lessons.filter((lesson) => !settled.includes(lesson) || shown.includes(lesson));
}

function ingestNotice(job) {
  const [key, folder] = [`job ${job.id}`, job.subject && `${job.subject.split(/[\\/]/).slice(-2).join("/")}: `];
  const dismiss = () => act("DELETE", `jobs/${job.id}`);
  if (job.state === "failed") {
    const actions = job.subject ? { retry: () => act("POST", "folders", { path: job.subject }) } : {};
    return { key, text: folder + explanation(job.failure), actions, dismiss };
  }
  if (job.state === "done") {
    const { added, skipped, unread } = job.counts;
    const parts = [job.kind === "ingest" && word("added", added), job.unreadable.length && `${word("skipped", skipped)} (${job.unreadable.join(", ")})`, unread && word("unread", unread)];
    return { key: `${key} done`, text: folder + parts.filter(Boolean).join(" "), dismiss, fades: !skipped };
  }
  const stage = Object.entries(STAGES).find(([start]) => job.stage.startsWith(start))?.[1];
  const share = job.total ? [job.done, job.total].map(job.unit === "B" ? bytes : number).join(" / ") : "";
  return { key, text: `${folder}${word(job.state === "waiting" ? "waiting" : (stage ?? "looking"))} ${share}`, progress: job };
}

function lessonNotice({ id, text, verdict, photos, job, version }) {
  const key = `lesson ${id}`;
  const undo = () => act("POST", `lessons/${id}/undo`).then((reply) => reply === null && notify(word("undone")));
  const dismiss = () => act("DELETE", `lessons/${id}`);
  if (!job) return { key, text: word(verdict === "yes" ? "saved" : "rejected", text), actions: { undo }, dismiss, fades: true };
  if (!isOver(job)) return { key, text: text ? word("learning", text) : word("training"), actions: { undo }, progress: job };
  if (job.failure) {
    const actions = { retry: () => act("POST", `lessons/${id}/training`), ...(photos.length && { undo }) };
    return { key, text: `${text ? word("savedNotLearned", text) : ""} ${explanation(job.failure)}`, actions, dismiss };
  }
  const actions = { ...(text && { show: () => go({ view: "names", name: text }, { fresh: true }) }), undo };
  return { key, text: version === null ? word("notBetter") : text ? word("learned", text) : word("trained"), actions, dismiss, fades: true };
}
