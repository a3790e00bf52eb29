import type { editor } from "monaco-editor/editor";
import type { ShownDifference } from "@/lib/drift/types";
import { type Hunk, lineAboveRemoved, type Place } from "./stops";
import { VERDICT_LOOKS } from "./verdicts";

type Diff = editor.IStandaloneDiffEditor;

/** Monaco moves a column past the end of a line back to that end. */
const wholeLine = (line: number) => ({
  startLineNumber: line,
  startColumn: 1,
  endLineNumber: line,
  endColumn: Number.MAX_SAFE_INTEGER,
});

/** Returns what takes the decorations off again. */
function decorate<Mark extends Place>(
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
  return () => {
    for (const collection of collections) collection.clear();
  };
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
  return decorate(diff, notes, ({ text }) => ({
    showIfCollapsed: true,
    after: { content: `  ${text.replace(/[\r\n]+/g, " ")}`, inlineClassName: "diff-reason" },
  }));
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

/** Pales the colours of the noise, so that what really changed stands out from it. */
export function fadeNoise(side: editor.ICodeEditor, lines: number[]) {
  const model = side.getModel();
  const options = { isWholeLine: true, className: "diff-noise", zIndex: 1 };
  const ranges = model ? lines.filter((line) => line <= model.getLineCount()).map((line) => extentOf(model, line)) : [];
  const collection = side.createDecorationsCollection(ranges.map((range) => ({ range, options })));
  return () => collection.clear();
}

export const markPlace = (diff: Diff, place: Place) =>
  decorate(diff, [place], () => ({ isWholeLine: true, marginClassName: "diff-chosen" }));

/** Moving the cursor opens a fold. The right side leads the scrolling, since inline it is the only one. */
export function reveal(diff: Diff, { leftLine = 1, rightLine }: Place) {
  const left = diff.getOriginalEditor();
  const right = diff.getModifiedEditor();
  (rightLine ? right : left).setPosition({ lineNumber: rightLine ?? leftLine, column: 1 });
  const top = rightLine ? right.getTopForLineNumber(rightLine) : left.getTopForLineNumber(leftLine);
  right.setScrollTop(top - right.getLayoutInfo().height / 3);
}
