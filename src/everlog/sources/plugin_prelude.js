import { execFile, spawnSync } from "node:child_process"

const [PROGRAM, ...ARGUMENTS] = COMMAND
const LIMITS = { timeout: 10000, killSignal: "SIGKILL", windowsHide: true }

// Passes an event to Everlog, and gives the text to add to the context. Any failure gives "".
function hook(event) {
  return new Promise((resolve) => {
    const child = execFile(PROGRAM, ARGUMENTS, LIMITS, (error, output) => {
      resolve(error ? "" : output.trim())
    })
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  }).catch(() => "")
}

// The same for an event after which the client may exit without waiting.
function lastHook(event) {
  const stdio = ["pipe", "ignore", "ignore"]
  spawnSync(PROGRAM, ARGUMENTS, { ...LIMITS, stdio, input: JSON.stringify(event) })
}
