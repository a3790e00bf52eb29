import type { editor } from "monaco-editor/editor";
import { present } from "@/lib/base/collections";
import type { ShownDifference } from "@/lib/drift/types";
import { type DiffPosition, type Hunk, lineAboveRemoved, sameLineOnRight } from "./stops";
import { VERDICT_LOOKS } from "./verdicts";

type Diff = editor.IStandaloneDiffEditor;

/** Monaco moves a column past the end of a line back to that end. */
const wholeLine = (line: number) => ({
  startLineNumber: line,
  startColumn: 1,
  endLineNumber: line,
  endColumn: Number.MAX_SAFE_INTEGER,
});

/** Whatever decorates returns this, which takes its decorations off again. */
const undoing = (collections: editor.IEditorDecorationsCollection[]) => () => {
  for (const collection of collections) collection.clear();
};

function decorate<Mark extends DiffPosition>(
  diff: Diff,
  marks: Mark[],
  optionsOf: (mark: Mark) => editor.IModelDecorationOptions,
) {
  const on = (side: editor.ICodeEditor, lineOf: (mark: Mark) => number | undefined) =>
    side.createDecorationsCollection(
      marks.flatMap((mark) => {
        const line = lineOf(mark);
        return line ? [{ range: wholeLine(line), options: optionsOf(mark) }] : [];
      }),
    );
  const collections = [
    on(diff.getModifiedEditor(), ({ rightLine }) => rightLine),
    on(diff.getOriginalEditor(), ({ leftLine, rightLine }) => (rightLine ? undefined : leftLine)),
  ];
  return undoing(collections);
}

/** A note can wrap its line, and Monaco lines the two sides up again only when a view zone changes. */
const realign = (diff: Diff) =>
  diff.getModifiedEditor().changeViewZones((zones) => {
    zones.removeZone(zones.addZone({ afterLineNumber: 0, heightInPx: 0, domNode: document.createElement("div") }));
  });

function annotate(diff: Diff, notes: (DiffPosition & { text: string })[]) {
  const undo = decorate(diff, notes, ({ text }) => ({
    showIfCollapsed: true,
    after: { content: `  ${text.replace(/[\r\n]+/g, " ")}`, inlineClassName: "diff-reason" },
  }));
  realign(diff);
  return undo;
}

/**
 * Reasons are written after their lines and not into hovers, which take Markdown and need a mouse. Inline, a removed
 * line cannot carry one, so the line above it does.
 */
export function markNoise(diff: Diff, noise: ShownDifference[], inlineHunks?: Hunk[]) {
  const notes = noise.map(({ leftLine, rightLine, verdict, reason }) => {
    const above = inlineHunks && !rightLine ? lineAboveRemoved(inlineHunks, { leftLine }) : undefined;
    const text = `${above ? `↓\u00a0Line ${leftLine}. ` : "←\u00a0"}${VERDICT_LOOKS[verdict].label}: ${reason}`;
    return { leftLine, rightLine: rightLine ?? above, text };
  });
  return annotate(diff, notes);
}

/** With the noise hidden, the right text repeats the left one's value, which must not pass for its own. */
export function markHiddenNoise(diff: Diff, noise: ShownDifference[], hunks: Hunk[]) {
  const notes = noise
    .filter(({ desired, live }) => desired !== live)
    .map(({ leftLine, live }) => ({
      rightLine: leftLine && sameLineOnRight(hunks, leftLine),
      text: `←\u00a0Noise: really ${live ?? "not set"}`,
    }));
  return annotate(diff, notes);
}

/** The lines of a value: its key's, and those that are indented under it. */
function extentOf(model: editor.ITextModel, line: number) {
  const indentOf = (one: number) => model.getLineFirstNonWhitespaceColumn(one) || Number.POSITIVE_INFINITY;
  const isItem = /^ *- /.test(model.getLineContent(line));
  let end = line;
  // What follows the first line of a list item may be that key's siblings.
  while (!isItem && end < model.getLineCount() && indentOf(end + 1) > indentOf(line)) end += 1;
  return { ...wholeLine(line), endLineNumber: end };
}

function fade(side: editor.ICodeEditor, lines: number[]) {
  const model = side.getModel();
  const options = { isWholeLine: true, className: "diff-noise" };
  const ranges = model ? lines.filter((line) => line <= model.getLineCount()).map((line) => extentOf(model, line)) : [];
  return side.createDecorationsCollection(ranges.map((range) => ({ range, options })));
}

/** Pales the colours of the noise, so that what really changed stands out from it. */
export const fadeNoise = (diff: Diff, noise: DiffPosition[]) =>
  undoing([
    fade(diff.getOriginalEditor(), present(noise.map(({ leftLine }) => leftLine))),
    fade(diff.getModifiedEditor(), present(noise.map(({ rightLine }) => rightLine))),
  ]);

export const markPlace = (diff: Diff, place: DiffPosition) =>
  decorate(diff, [place], () => ({ isWholeLine: true, marginClassName: "diff-chosen" }));

/** Moving the cursor opens a fold. The right side leads the scrolling, since inline it is the only one. */
export function reveal(diff: Diff, { leftLine = 1, rightLine }: DiffPosition) {
  const left = diff.getOriginalEditor();
  const right = diff.getModifiedEditor();
  (rightLine ? right : left).setPosition({ lineNumber: rightLine ?? leftLine, column: 1 });
  const top = rightLine ? right.getTopForLineNumber(rightLine) : left.getTopForLineNumber(leftLine);
  right.setScrollTop(top - right.getLayoutInfo().height / 3);
}
