import { always, hasFinalizer, hasLabels, kinds, labelled, when } from "../conditions";
import { changed, itemRemoved, scaledToZero, stoppedBy, storageChanged } from "../edit-rules";
import type { EditRule, OperatorKind } from "../types";
import { postgresMajorChanged } from "../versions";

const ZALANDO = "https://github.com/zalando/postgres-operator/blob/master/docs";
const CNPG = "https://github.com/cloudnative-pg/cloudnative-pg/blob/main/docs/src";
const CRUNCHY_LABEL = "postgres-operator.crunchydata.com";
const AFTER_BACKUP = "Take a backup, and approve it when the database may be down.";

/** Percona's operator is built on Crunchy's. */
const crunchyEdits = (upgradeKind: string): EditRule[] => [
  itemRemoved(
    "spec.instances",
    {
      risk: "outage",
      text: "The operator deletes that set's instances and their claims, the primary among them.",
      fix: "Add the new set first. Once it has caught up and has the primary, remove the old one.",
    },
    // A set without a name is called after its place in the list.
    (name) => (it) => hasLabels(it, { [`${CRUNCHY_LABEL}/instance-set`]: name.replace(/^\d$/, "0$&") }),
  ),
  storageChanged,
  scaledToZero(/^spec\.instances\[[^\]]*\]\.replicas$/),
  postgresMajorChanged(/^spec\.postgresVersion$/, {
    text: "The operator does not convert the data when this field changes.",
    fix: `Run a ${upgradeKind} first, and approve this once it has finished.`,
  }),
];

export const POSTGRESQL: OperatorKind[] = [
  {
    operator: "Zalando's Postgres operator",
    link: `${ZALANDO}/reference/operator_parameters.md`,
    is: kinds("acid.zalan.do", "postgresql"),
    // It sets neither owner references nor a finalizer by default.
    makes: labelled("cluster-name"),
    deletesClaim: always,
    edits: [
      storageChanged,
      scaledToZero(/^spec\.numberOfInstances$/),
      postgresMajorChanged(/^spec\.postgresql\.version$/, {
        text: "Unless its major_version_upgrade_mode is off, the operator stops the database and converts it in place, for good.",
        fix: AFTER_BACKUP,
        link: `${ZALANDO}/administrator.md#in-place-major-version-upgrade`,
      }),
    ],
  },
  {
    operator: "CloudNativePG",
    link: `${CNPG}/storage.md`,
    is: kinds("postgresql.cnpg.io", "Cluster"),
    makes: labelled("cnpg.io/cluster"),
    deletesClaim: always,
    edits: [
      storageChanged,
      scaledToZero(/^spec\.instances$/),
      stoppedBy(/^metadata\.annotations\.cnpg\.io\/hibernation$/, "on", `${CNPG}/declarative_hibernation.md`),
      postgresMajorChanged(/^spec\.(imageName|imageCatalogRef\.major)$/, {
        text: "The operator stops every instance to convert the data, or refuses the change if it is too old for that.",
        fix: AFTER_BACKUP,
        link: `${CNPG}/postgres_upgrades.md`,
      }),
    ],
  },
  {
    operator: "CloudNativePG",
    link: `${CNPG}/declarative_database_management.md`,
    is: kinds("postgresql.cnpg.io", "Database"),
    destroys: { what: "the database", when: when("spec.databaseReclaimPolicy", "delete") },
    edits: [
      changed(
        /^spec\.(.*\.)?ensure$/,
        {
          risk: "outage",
          text: "The operator drops the database or object that is marked as absent.",
          fix: "Take a dump of it first, and approve.",
        },
        ({ to }) => to === "absent",
      ),
    ],
  },
  {
    operator: "Crunchy's Postgres operator",
    link: "https://github.com/CrunchyData/postgres-operator/blob/main/internal/controller/postgrescluster/instance.go",
    is: kinds(CRUNCHY_LABEL, "PostgresCluster"),
    makes: labelled(`${CRUNCHY_LABEL}/cluster`),
    // A PerconaPGCluster owns one of these, and decides by its own finalizer.
    deletesClaim: ({ object }) => !object.metadata.ownerReferences?.some(({ kind }) => kind === "PerconaPGCluster"),
    edits: [...crunchyEdits("PGUpgrade"), stoppedBy(/^spec\.shutdown$/, true)],
  },
  {
    operator: "Percona's PostgreSQL operator",
    link: "https://github.com/percona/percona-postgresql-operator/blob/main/percona/controller/pgcluster/finalizer.go",
    is: kinds("pgv2.percona.com", "PerconaPGCluster"),
    makes: labelled(`${CRUNCHY_LABEL}/cluster`),
    deletesClaim: hasFinalizer(/delete-pvc$/),
    edits: [...crunchyEdits("PerconaPGUpgrade"), stoppedBy(/^spec\.pause$/, true)],
  },
  {
    operator: "StackGres",
    link: "https://github.com/ongres/stackgres/blob/main/doc/content/en/04-administration-guide/999999-uninstall/_index.md",
    is: kinds("stackgres.io", "SGCluster"),
    makes: labelled("stackgres.io/cluster-name"),
    deletesClaim: always,
    edits: [
      storageChanged,
      scaledToZero(/^spec\.instances$/),
      postgresMajorChanged(/^spec\.postgres\.version$/, {
        text: "The operator does not convert the data when this field changes.",
        fix: "Run an SGDbOps for the major version first, and approve this once it has finished.",
      }),
    ],
  },
];
