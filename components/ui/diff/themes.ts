import type { editor } from "monaco-editor/editor";

/** Monaco cannot read CSS variables. Each colour of text has a contrast of 4.5 or more on every one of the fills. */
const PALETTES = {
  light: {
    surface: "#ffffff",
    sunken: "#f1f3f6",
    ink: "#171b24",
    muted: "#4a5261",
    key: "#17499f",
    removed: "#e5484d",
    added: "#1fa855",
  },
  dark: {
    surface: "#161920",
    sunken: "#1e222b",
    ink: "#e9ebf0",
    muted: "#bcc3d0",
    key: "#a9caff",
    removed: "#f2555a",
    added: "#2bb563",
  },
};

export function themeOf(scheme: keyof typeof PALETTES): editor.IStandaloneThemeData {
  const { surface, sunken, ink, muted, key, removed, added } = PALETTES[scheme];
  return {
    base: scheme === "dark" ? "vs-dark" : "vs",
    inherit: false,
    rules: [
      { token: "", foreground: ink, background: surface },
      { token: "type", foreground: key },
      { token: "comment", foreground: muted },
    ],
    colors: {
      "editor.background": surface,
      "editor.foreground": ink,
      "editorLineNumber.foreground": muted,
      "editorLineNumber.activeForeground": ink,
      "editorLineNumber.dimmedForeground": muted,
      "diffEditor.removedLineBackground": `${removed}1f`,
      "diffEditor.removedTextBackground": `${removed}33`,
      "diffEditor.insertedLineBackground": `${added}1f`,
      "diffEditor.insertedTextBackground": `${added}33`,
      "diffEditor.diagonalFill": `${muted}22`,
      "diffEditor.unchangedRegionBackground": sunken,
      "diffEditor.unchangedRegionForeground": muted,
      "diffEditor.unchangedRegionShadow": "#00000000",
      "diffEditor.unchangedCodeBackground": "#00000000",
    },
  };
}
