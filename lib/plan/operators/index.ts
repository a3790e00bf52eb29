import { CROSSPLANE } from "./kinds/crossplane";
import { DATABASES } from "./kinds/databases";
import { GITOPS } from "./kinds/gitops";
import { MACHINES } from "./kinds/machines";
import { MESSAGING } from "./kinds/messaging";
import { OBSERVABILITY } from "./kinds/observability";
import { POSTGRESQL } from "./kinds/postgresql";
import { SECRET_SOURCES } from "./kinds/secrets";
import { STORAGE } from "./kinds/storage";
import type { OperatedResource, OperatorKind } from "./types";

/** Crossplane comes last, because its rows go by an object's form and not by its group. */
const TABLE = [
  POSTGRESQL,
  DATABASES,
  MESSAGING,
  OBSERVABILITY,
  STORAGE,
  MACHINES,
  GITOPS,
  SECRET_SOURCES,
  CROSSPLANE,
].flat();

export const operatorKindOf = (subject: OperatedResource): OperatorKind | undefined =>
  TABLE.find(({ is }) => is(subject));
