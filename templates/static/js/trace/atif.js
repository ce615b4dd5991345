// Reads one ATIF step, of any version and however malformed, into blocks that can be shown and searched.

/**
 * @typedef {object} Block
 * @property {"message" | "reasoning" | "command" | "code" | "removed" | "added" | "output" | "image" | "audio"} kind
 * @property {string} text For an image or audio, its path.
 * @property {string} [label]
 */
/** @typedef {{name: string, gist: string, options: string[], input: Block[], output: Block[], failed: boolean}} Call */
/** @typedef {{said: Block[], calls: Call[], observed: Block[]}} Body */

const COMMANDS = ["command", "cmd", "keystrokes", "script"];
const GISTS = ["file_path", "path", "description", "pattern", "query", "url", "subject"];
/** @type {Map<string, Block["kind"]>} */
const EDITS = new Map([
  ["old_string", "removed"],
  ["old_str", "removed"],
  ["new_string", "added"],
  ["new_str", "added"],
]);
const ESCAPES =
  // deno-lint-ignore no-control-regex
  /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]?|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** @param {any} value */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The objects in what should be a list of them. @param {any} value @returns {Record<string, any>[]} */
export function objects(value) {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** @param {any} value @returns {number | null} */
export function amount(value) {
  return Number.isFinite(value) && value >= 0 ? value : null;
}

/** Any value as text, without terminal escapes. What a carriage return would overwrite is kept. @param {any} value */
export function plain(value) {
  if (typeof value !== "string") return value == null ? "" : JSON.stringify(value, null, 2);
  return value.replace(ESCAPES, "").replace(/\r\n?/g, "\n");
}

/** Text, or since 1.6 a list of parts. @param {any} content @param {Block["kind"]} kind @returns {Block[]} */
export function blocks(content, kind) {
  return (Array.isArray(content) ? content : [content]).map((part) =>
    (part?.type === "image" || part?.type === "audio") && typeof part.source?.path === "string"
      ? { kind: part.type, text: part.source.path }
      : { kind, text: plain(part?.type === "text" ? part.text : part).trimEnd() }
  ).filter((block) => block.text);
}

/** @param {any} value */
function parsed(value) {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** @param {any} value */
function commandLine(value) {
  if (!Array.isArray(value)) return plain(value);
  return value.map(plain)
    .map((word) => /^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

/** @param {Record<string, any>} call @returns {Call} */
function readCall(call) {
  const given = parsed(call.arguments), name = plain(call.function_name) || "tool";
  /** @type {Call} */
  const read = { name, gist: "", options: [], input: [], output: [], failed: false };
  if (!isObject(given)) return { ...read, input: blocks(plain(given), "code") };
  const gist = GISTS.find((key) => typeof given[key] === "string" && given[key].length < 200);
  for (const [key, value] of Object.entries(given)) {
    const text = plain(value).trimEnd(), edit = EDITS.get(key);
    // An editor's `command` is a verb such as "view", not a line for a shell.
    const isCommand = COMMANDS.includes(key) && !/edit/i.test(name);
    if (key === gist) read.gist = text;
    else if (isCommand) read.input.push({ kind: "command", text: commandLine(value).trimEnd() });
    else if (edit) read.input.push({ kind: edit, text });
    else if (text.length > 60 || text.includes("\n")) read.input.push({ kind: "code", label: key, text });
    else read.options.push(`${key}: ${text}`);
  }
  return read;
}

/** @param {Record<string, any>} step @returns {Body} */
export function readStep(step) {
  const written = objects(step.tool_calls), calls = written.map(readCall);
  /** @type {Block[]} */
  let observed = [];
  for (const result of objects(step.observation?.results)) {
    const id = result.source_call_id, output = blocks(result.content, "output");
    const call = id == null ? undefined : calls[written.findIndex((call) => call.tool_call_id === id)];
    if (!call) observed = observed.concat(output);
    else {
      call.output = call.output.concat(output);
      call.failed ||= result.extra?.tool_result_is_error === true || result.extra?.is_error === true;
    }
  }
  if (!Array.isArray(step.observation?.results) && !isObject(step.observation)) {
    observed = blocks(step.observation, "output");
  }
  const said = [...blocks(step.reasoning_content, "reasoning"), ...blocks(step.message, "message")];
  return { said, calls, observed };
}

/** All that a search looks through. @param {Body} body */
export function textOf({ said, calls, observed }) {
  const words = (/** @type {Block[]} */ list) =>
    list.filter(({ text }) => !text.startsWith("data:image/") && !text.startsWith("data:audio/"))
      .map(({ text }) => text);
  const called = calls.flatMap((c) => [c.name, c.gist, ...c.options, ...words(c.input), ...words(c.output)]);
  return [...words(said), ...called, ...words(observed)].join("\n");
}
