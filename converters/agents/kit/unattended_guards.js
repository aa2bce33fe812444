// Holds pi, OpenCode and their forks to the guards of the agent that had the task. Each is [kind, pattern, name].
import fs from "node:fs"
import os from "node:os"
import path from "node:path"

const WRAPPERS = /^(?:\w+=\S*|sudo|env|time|nohup|command|exec|eval|xargs|timeout \S+|if|then|else|do|!|\w*sh -\w*c) /

const escaped = (text) => text.replace(/[.+^${}()|[\]\\?]/g, "\\$&")

function real(file) {
  try {
    return fs.realpathSync(file)
  } catch {
    return file === path.dirname(file) ? file : path.join(real(path.dirname(file)), path.basename(file))
  }
}

const slashed = (file) => file.replaceAll(path.sep, "/")

function covers(pattern, file, cwd) {
  const pieces = { "**/": "(?:.*/)?", "/**": "", "**": ".*", "*": "[^/]*" }
  const glob = escaped(pattern).replace(/\*\*\/|\/\*\*$|\*\*?/g, (piece) => pieces[piece])
  const whole = new RegExp(`^${path.isAbsolute(pattern) ? "" : `${escaped(slashed(cwd))}/`}${glob}(?:/.*)?$`, "s")
  return pattern === "*" || [file, real(file)].some((one) => whole.test(slashed(one)))
}

function runs(pattern, line) {
  const whole = new RegExp(`^${escaped(pattern).replace(/ \*$|\*/g, (star) => (star === "*" ? ".*" : "(?: .*)?"))}$`, "s")
  return [line, ...line.split(/[;&|\n`(){}]/)].some((part) => {
    let words = part.replace(/["'\\]/g, "").trim().replace(/\s+/g, " ")
    while (!whole.test(words) && WRAPPERS.test(words)) words = words.replace(WRAPPERS, "")
    return whole.test(words) || whole.test(words.replace(/^\S*\//, "").replace(/^git(?: -[Cc] \S+)+/, "git"))
  })
}

export function guarding(listed, folder) {
  const guards = JSON.parse(listed || "[]")
  const cwd = real(folder)
  const resolved = (file, from = cwd) => path.resolve(from, file.replace(/^@/, "").replace(/^~(?=\/|$)/, os.homedir()))

  function breaks([kind, pattern], tool, input) {
    const { command } = input
    if (typeof command === "string") {
      const named = (words) => pattern !== "*" && words.some((word) => word && covers(pattern, resolved(word), cwd))
      const written = [...command.matchAll(/(?:>|\b(?:tee|rm|mv|cp|touch|sed -i)\b)([^;&|\n]*)/g)].map((found) => found[1])
      if (kind === "command") return runs(pattern, command)
      return named((kind === "read" ? command : kind === "write" ? written.join(" ") : "").split(/[\s;&|<>()`"'=]+/))
    }
    if (kind === "web") return /^web|^browser|^fetch/.test(tool)
    if (kind === "command") return /^(eval|python|ssh)$/.test(tool) // oh-my-pi's other ways to run one
    const writes = /edit|write|patch/.test(tool) && tool !== "todowrite"
    const patched = [...String(input.patchText ?? input.input ?? "").matchAll(/^(?:\*\*\* [\w ]+: |\[|¶)([^\n#\]]+)/gm)]
    const files = [input.path, input.filePath, input.file_path, ...patched.map((found) => found[1])]
      .filter((file) => typeof file === "string")
      .flatMap((file) => [resolved(file), resolved(file.replace(/:[\w,+-]+$/, ""))]) // oh-my-pi's name lines too
    if (kind === "outside") return writes && files.some((file) => !`${real(file)}${path.sep}`.startsWith(cwd + path.sep))
    return (kind === "read" || (kind === "write" && writes)) && files.some((file) => covers(pattern, file, cwd))
  }

  return {
    // Why a call is refused; undefined if it is not.
    refusal(tool, input) {
      const broken = guards.find((guard) => breaks(guard, tool, input ?? {}))
      return broken && `Segue denied this call, because the task is under ${broken[2]}.`
    },
    // Whether a search's result names a file that may not be read, and so may quote it.
    reveals(text, searched = ".") {
      const files = [...text.matchAll(/^[# ]*([^\n:#]+?)(?::|#|-\d+-|$)/gm)].map((found) => found[1])
      const places = files.flatMap((file) => [resolved(file), resolved(file, resolved(searched))])
      return guards.some(([kind, pattern]) => kind === "read" && places.some((file) => covers(pattern, file, cwd)))
    },
  }
}

export const WITHHELD = "Segue denied this result, because it is partly from a file that may not be read. Search fewer files."
