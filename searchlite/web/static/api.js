import { explanation } from "./words.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

export function address(path, parameters = []) {
  return `/api/${path}?${new URLSearchParams([...parameters, ["token", token]])}`;
}

export const pictureAddress = ({ id, at }, size, more = []) => address(`photos/${id}/${size}`, at == null ? more : [["at", at], ...more]);

// Its message is in the page's language.
const failure = (reply) => Object.assign(new Error(explanation(reply)), { code: reply.code });

export async function call(method, path, { parameters, json, body, signal } = {}) {
  const content = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(address(path, parameters), { method, signal, priority: "high", ...content }).catch(() => {
    throw failure({ code: "unreachable" });
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const code = { 401: "old_token", 413: "too_large" }[response.status];
  throw failure(code ? { code } : await response.json().catch(() => ({})));
}
