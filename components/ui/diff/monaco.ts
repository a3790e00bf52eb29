import "monaco-editor/features/codicon/register";
import "monaco-editor/features/diffEditor/register";
import "monaco-editor/features/find/register";
import "monaco-editor/features/wordOperations/register";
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

const OPTIONS: editor.IEditorOptions = {
  editContext: false,
  tabFocusMode: true,
  automaticLayout: true,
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

const DIFF_OPTIONS: editor.IStandaloneDiffEditorConstructionOptions = {
  ...OPTIONS,
  readOnly: true,
  domReadOnly: true,
  useInlineViewWhenSpaceIsLimited: false,
  enableSplitViewResizing: false,
  // In YAML, indentation is meaning.
  ignoreTrimWhitespace: false,
  hideUnchangedRegions: { enabled: true, contextLineCount: 4, minimumLineCount: 4 },
  renderOverviewRuler: false,
  renderGutterMenu: false,
  renderMarginRevertIcon: false,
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
    ...DIFF_OPTIONS,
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

export function openEditor(element: HTMLElement, text: string, ariaLabel: string) {
  const model = modelOf(text);
  model.updateOptions({ insertSpaces: true, indentSize: 2, tabSize: 2 });
  const field = editor.create(element, {
    ...OPTIONS,
    model,
    ariaLabel,
    minimap: { enabled: false },
    // An empty editor is about to have any amount pasted into it.
    wordWrap: text && text.length <= MOST_WRAPPED ? "on" : "off",
    fontFamily: getComputedStyle(element).fontFamily,
  });
  const close = () => {
    for (const part of [field, model]) part.dispose();
  };
  return { field, close };
}
