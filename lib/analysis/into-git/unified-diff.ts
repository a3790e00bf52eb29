import { formatPatch, structuredPatch } from "diff";

/** A diff for `git apply` that shows no private line. */

const CONTEXT = 3;

export interface Side {
  text: string;
  /** Each from 0. */
  privateLines: ReadonlySet<number>;
}

interface Line {
  /** With its sign, and with the remark that follows a last line with no newline. */
  texts: string[];
  isChanged: boolean;
  isPrivate: boolean;
  /** How many lines of each side come before it. */
  old: number;
  now: number;
}

function linesOf(before: Side | undefined, after: Side | undefined): Line[] {
  const [old = "", now = ""] = [before?.text, after?.text];
  const { hunks } = structuredPatch("", "", old, now, "", "", { context: old.length + now.length });
  const lines: Line[] = [];
  const position = { old: 0, now: 0 };
  for (const text of hunks.flatMap((hunk) => hunk.lines)) {
    if (text.startsWith("\\")) {
      lines.at(-1)?.texts.push(text);
      continue;
    }
    const [isOld, isNew] = [!text.startsWith("+"), !text.startsWith("-")];
    const isPrivate =
      (isOld && before?.privateLines.has(position.old)) || (isNew && after?.privateLines.has(position.now));
    lines.push({ texts: [text], isChanged: isOld !== isNew, isPrivate: Boolean(isPrivate), ...position });
    position.old += Number(isOld);
    position.now += Number(isNew);
  }
  return lines;
}

/** Each change with its context, which ends before a private line. */
function runsOf(lines: Line[]) {
  const isNear = (at: number, step: number, far = CONTEXT): boolean =>
    lines[at]?.isChanged || (far > 0 && lines[at]?.isPrivate === false && isNear(at + step, step, far - 1));
  const isShown = lines.map((_, at) => isNear(at, 1) || isNear(at, -1));
  const runs: Line[][] = [];
  for (const [at, line] of lines.entries()) {
    if (isShown[at] && !isShown[at - 1]) runs.push([]);
    if (isShown[at]) runs.at(-1)?.push(line);
  }
  return runs;
}

/**
 * Nothing if that cannot be done. Without context after it, git takes a change to be at the end of the file. The diff has no
 * `diff --git` line, with which git would take its paths from the repository's root, and not from the folder that it runs in.
 */
export function unifiedDiff(name: string, before: Side | undefined, after: Side | undefined): string | undefined {
  const lines = linesOf(before, after);
  const runs = runsOf(lines);
  const lacksContext = (run: Line[]) => run.at(-1)?.isChanged && run.at(-1) !== lines.at(-1);
  if (!/^[\w.+@=/-]+$/.test(name) || !runs.length || runs.some(lacksContext)) return undefined;
  if (runs.flat().some(({ isPrivate }) => isPrivate)) return undefined;
  const hunks = runs.map((run) => {
    const texts = run.flatMap((line) => line.texts);
    const count = (signs: RegExp) => texts.filter((text) => signs.test(text)).length;
    const { old = 0, now = 0 } = run[0] ?? {};
    return { oldStart: old + 1, oldLines: count(/^[ -]/), newStart: now + 1, newLines: count(/^[ +]/), lines: texts };
  });
  const [oldFileName, newFileName] = [before ? `a/${name}` : "/dev/null", after ? `b/${name}` : "/dev/null"];
  return formatPatch(
    { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks },
    { includeIndex: false, includeUnderline: false, includeFileHeaders: true },
  );
}
