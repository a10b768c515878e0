import { word } from "./words.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

export function address(path, parameters = []) {
  return `/api/${path}?${new URLSearchParams([...parameters, ["token", token]])}`;
}

export async function call(method, path, { parameters, json, body, signal } = {}) {
  const content = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(address(path, parameters), { method, signal, ...content }).catch(() => {
    throw new Error(word("unreachable"));
  });
  if (response.status === 401) throw new Error(word("oldToken"));
  if (response.ok) return response.status === 204 ? null : response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : response.statusText);
}
