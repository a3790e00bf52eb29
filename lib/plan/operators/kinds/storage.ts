import { groupOf } from "@/lib/kube/object";
import { STORES } from "../../data-stores/table";
import { byFields, kinds, labelled, unless, when } from "../conditions";
import { changed, isReplaced, itemRemoved, scaledToZero, storageChanged, wasSet } from "../edit-rules";
import type { OperatorKind } from "../types";
import { versionChanged } from "../versions";

const ROOK = "https://github.com/rook/rook/blob/master/Documentation";
const LONGHORN = "https://github.com/longhorn/longhorn-manager/blob/master/controller";
const WIPE = "yes-really-destroy-data";

const disksRemoved = {
  risk: "unknown",
  text: "Ceph has data on those disks, and whether it can do without them is unknown.",
  fix: "Take their OSDs out of Ceph first, and approve once it is healthy.",
} as const;

const poolEdits = [
  changed(
    /\.replicated\.size$/,
    { risk: "unknown", text: "Ceph deletes copies of the data.", fix: "Approve it if fewer copies are enough." },
    ({ from, to }) => from !== undefined && !(Number(to) >= Number(from)),
  ),
  changed(
    /\.erasureCoded\.|^spec\.name$/,
    {
      risk: "unknown",
      text: "The existing pool, which has the data, is not converted or renamed.",
      fix: "Add a new pool, and move the data.",
    },
    wasSet,
  ),
];

const ANOTHER_BUCKET = {
  risk: "unknown",
  text: "No data moves to another bucket.",
  fix: "Add a second claim.",
} as const;

export const STORAGE: OperatorKind[] = [
  {
    operator: "Rook",
    link: `${ROOK}/CRDs/Cluster/ceph-cluster-crd.md`,
    is: kinds("ceph.rook.io", "CephCluster"),
    destroys: { what: "all data on Ceph's disks", when: when("spec.cleanupPolicy.confirmation", WIPE) },
    doubt: "Rook stops Ceph once no pool or volume is left on it, and Holdfast cannot tell whether any are left",
    edits: [
      changed(
        /^spec\.cleanupPolicy\.confirmation$/,
        {
          risk: "outage",
          text: "Rook stops configuring the cluster, and wipes its disks when it is deleted.",
          fix: "Leave it empty until the cluster is to be destroyed.",
        },
        ({ to }) => to === WIPE,
      ),
      changed(/^spec\.dataDirHostPath$/, {
        risk: "outage",
        text: "The monitors' data is in the old folder.",
        fix: "Keep the old value.",
      }),
      itemRemoved("spec.storage.nodes", disksRemoved),
      itemRemoved("spec.storage.storageClassDeviceSets", disksRemoved),
      storageChanged,
      versionChanged(STORES.ceph, /^spec\.cephVersion\.image$/),
    ],
  },
  {
    operator: "Rook",
    link: "https://github.com/rook/rook/blob/master/pkg/operator/ceph/pool/controller.go",
    is: kinds("ceph.rook.io", "CephBlockPool"),
    destroys: { what: "the pool, unless something still blocks that," },
    edits: poolEdits,
  },
  {
    operator: "Rook",
    link: `${ROOK}/CRDs/Shared-Filesystem/ceph-filesystem-crd.md`,
    is: kinds("ceph.rook.io", "CephFilesystem"),
    makes: labelled("rook_file_system"),
    destroys: {
      what: "the file system, unless something still blocks that,",
      when: byFields(
        (fields) => !fields.get("spec.preserveFilesystemOnDelete") && !fields.get("spec.preservePoolsOnDelete"),
      ),
    },
    edits: [
      itemRemoved("spec.dataPools", { risk: "unknown", text: "Files may be in that pool.", fix: "Keep the pool." }),
      ...poolEdits,
    ],
  },
  {
    operator: "Rook",
    link: `${ROOK}/CRDs/Object-Storage/ceph-object-store-crd.md`,
    is: kinds("ceph.rook.io", "CephObjectStore"),
    makes: labelled("rook_object_store"),
    destroys: {
      what: "its pools, unless something still blocks that,",
      when: unless("spec.preservePoolsOnDelete", true),
    },
    edits: [scaledToZero(/^spec\.gateway\.instances$/), ...poolEdits],
  },
  {
    operator: "Rook",
    link: `${ROOK}/Storage-Configuration/Object-Storage-RGW/ceph-object-bucket-claim.md`,
    is: kinds("objectbucket.io", "ObjectBucketClaim"),
    doubt: "The bucket is deleted with it, unless its StorageClass says Retain",
    edits: [changed(/^spec\.(bucketName|generateBucketName|storageClassName)$/, ANOTHER_BUCKET)],
  },
  {
    operator: "Longhorn",
    link: `${LONGHORN}/uninstall_controller.go`,
    // The cascade follows a Volume to its PersistentVolume and claim.
    is: kinds("longhorn.io", "Volume", "Snapshot", "BackingImage"),
    destroys: { what: "its data on every node" },
    edits: [
      changed(/^spec\.(size|fromBackup|dataSource|backingImage|encrypted|sourceType|sourceParameters\..*)$/, {
        risk: "unknown",
        text: "The data that is there was made with the old value.",
        fix: "Grow a volume through its claim. For anything else, make a new one.",
      }),
    ],
  },
  {
    operator: "Longhorn",
    link: `${LONGHORN}/backup_controller.go`,
    is: kinds("longhorn.io", "Backup", "BackupVolume"),
    // When their target goes, Longhorn only forgets them.
    destroys: {
      what: "the data in the backup store",
      unlessWith: { apiVersion: "longhorn.io/v1beta2", kind: "BackupTarget" },
    },
    edits: [],
  },
  {
    operator: "The MinIO operator",
    link: "https://github.com/minio/operator/blob/master/docs/tenant-storage-deletion.md",
    is: kinds("minio.min.io", "Tenant"),
    makes: labelled("v1.min.io/tenant"),
    edits: [
      itemRemoved("spec.pools", {
        risk: "outage",
        text: "MinIO loses the objects in that pool.",
        fix: "Decommission the pool first, and approve once that has finished.",
        link: "https://github.com/minio/operator/blob/master/docs/expansion.md",
      }),
      changed(
        /^spec\.pools\[[^\]]*\]\.(servers|volumesPerServer)$/,
        { risk: "outage", text: "A pool cannot change its layout.", fix: "Add another pool." },
        isReplaced,
      ),
      storageChanged,
    ],
  },
  {
    operator: "The snapshot controller",
    link: "https://kubernetes.io/docs/concepts/storage/volume-snapshot-classes/",
    is: ({ object }) =>
      /snapshot\.storage\.k8s\.io$/.test(groupOf(object.apiVersion)) && !object.kind.endsWith("Class"),
    doubt: "The stored snapshot is deleted with it, unless its content's deletionPolicy is Retain",
    edits: [
      changed(/^spec\.source\./, {
        risk: "unknown",
        text: "A snapshot's source cannot change.",
        fix: "Add a new snapshot.",
      }),
    ],
  },
];
