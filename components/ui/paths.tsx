import { Fragment } from "react";

/** Text with JSON pointers in it, which breaks before a slash rather than inside a key. */
export const Paths = ({ text }: { text: string }) =>
  [...text.matchAll(/\/?[^/]+|\//g)].map(({ 0: part, index }) => (
    <Fragment key={index}>
      {index > 0 && <wbr />}
      {part}
    </Fragment>
  ));
