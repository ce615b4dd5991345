// Images and audio. Only what is stored with the run is ever loaded.

import { el } from "../lib/dom.js";
import { linked, read } from "./store.js";

/** @import { Block } from "./atif.js" */
/** @import { Episode, Place } from "./store.js" */

/** The page's security policy allows audio from `data:`, not from `blob:`. @param {Place} place @param {string} type @returns {Promise<string>} */
async function dataAddress(place, type) {
  const blob = new Blob([await (await read(place)).blob()], { type }), reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}

/** @param {Block} block @param {Episode} episode @param {string} from The trace that names it. */
export function media({ kind, text: path }, episode, from) {
  const note = (/** @type {(string | Node)[]} */ ...words) => el("p", { class: "trace-absent" }, words);
  if (/^https?:\/\//i.test(path)) {
    return note(`Remote ${kind}, not loaded: `, el("a", { href: path, rel: "noopener noreferrer" }, path));
  }
  const inline = path.startsWith(`data:${kind}/`), name = inline ? `Inline ${kind}` : path.slice(0, 300);
  const target = linked(episode, from, path), file = target ? episode.files[target] : undefined;
  if (!inline && !file?.at) {
    return note(`The ${kind} ${name} ${file?.problem ?? "is not stored with this run"}.`);
  }

  const player = kind === "image"
    ? el("img", { alt: `Image in the trace: ${name}` })
    : el("audio", { controls: true, "aria-label": name });
  const figure = el("figure", { class: "trace-media" }, player, el("figcaption", {}, name));
  const fail = () => figure.replaceChildren(note(`The ${kind} ${name} cannot be shown.`));
  player.addEventListener("error", fail);
  const suffix = path.replace(/.*\./s, "").toLowerCase();
  const type = `${kind}/${suffix.replace("jpg", "jpeg").replace("mp3", "mpeg").replace("m4a", "mp4")}`;
  if (file?.at) dataAddress(file.at, type).then((address) => player.src = address, fail);
  else player.src = path;
  return figure;
}
