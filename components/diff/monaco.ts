import "monaco-editor/features/codicon/register";
import "monaco-editor/features/diffEditor/register";
import "monaco-editor/features/find/register";
import "monaco-editor/languages/definitions/yaml/register";
import { editor } from "monaco-editor/editor";
import { themeOf } from "./themes";

// Left to itself, Monaco starts its worker from a blob, which the content security policy forbids.
self.MonacoEnvironment = {
  getWorker: () => new Worker(new URL("./editor.worker.ts", import.meta.url), { type: "module" }),
};
editor.defineTheme("holdfast-light", themeOf("light"));
editor.defineTheme("holdfast-dark", themeOf("dark"));

/** Wrapping lays out every line at once, which would hold up the page for a text larger than this. */
const MOST_WRAPPED = 100_000;

const OPTIONS: editor.IStandaloneDiffEditorConstructionOptions = {
  readOnly: true,
  domReadOnly: true,
  editContext: false,
  tabFocusMode: true,
  automaticLayout: true,
  useInlineViewWhenSpaceIsLimited: false,
  enableSplitViewResizing: false,
  // In YAML, indentation is meaning.
  ignoreTrimWhitespace: false,
  hideUnchangedRegions: { enabled: true, contextLineCount: 4, minimumLineCount: 4 },
  renderOverviewRuler: false,
  renderGutterMenu: false,
  renderMarginRevertIcon: false,
  renderLineHighlight: "none",
  overviewRulerLanes: 0,
  overviewRulerBorder: false,
  scrollBeyondLastLine: false,
  scrollbar: { alwaysConsumeMouseWheel: false, useShadows: false, verticalScrollbarSize: 10 },
  guides: { indentation: false },
  matchBrackets: "never",
  folding: false,
  lineNumbersMinChars: 4,
  lineDecorationsWidth: 14,
  fontSize: 12,
  lineHeight: 20,
  padding: { top: 6, bottom: 6 },
  wrappingIndent: "indent",
};

export const followTheme = (scheme: string | undefined) =>
  editor.setTheme(scheme === "dark" ? "holdfast-dark" : "holdfast-light");

function modelOf(text: string) {
  const model = editor.createModel(text.replace(/\n$/, ""), "yaml");
  model.updateOptions({ bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false } });
  return model;
}

/** `close` must be called once the editor is no longer shown. */
export function openDiff(element: HTMLElement, left: string, right: string) {
  const wordWrap = left.length + right.length > MOST_WRAPPED ? "off" : "on";
  const diff = editor.createDiffEditor(element, {
    ...OPTIONS,
    wordWrap,
    fontFamily: getComputedStyle(element).fontFamily,
  });
  const models = { original: modelOf(left), modified: modelOf(right) };
  const viewModel = diff.createViewModel(models);
  diff.setModel(viewModel);
  const close = () => {
    for (const part of [diff, viewModel, models.original, models.modified]) part.dispose();
  };
  return { diff, close };
}
