/** The words that Helm, Kubernetes and Fleet write their errors in, less their endings. */
const WORDS = `
65535 a able abort about accept access account action active add address admission affinity after again against agent all allocatable
allocate allow alpha alphanumeric already also always an and annotation another anti any api apiserver app appear applied apply are
arg argument array as assign at atomic attach attempt attribute authentication authority authorization authorize autoscaler
autoscaling availability available await back back-off backoff bad balancer baseline batch be because become been before begin being
beta between bind block body bool boolean both bound branch budget build bundle bundledeployment busy but by byte call can can't cancel
cannot capabilities capacity case cattle cert-manager certificate change character chart check choose claim class client clone close
cluster code collection colon command commit complete condition config configmap configuration configure conflict connect connection
consist constraint consumer contain container containerd content context continue control controller convert core could couldn't
count cpu crash crd create creation credential cron cronjob current custom daemon daemonset data database deadline decode default
define definition delete deletion denied deny dependencies dependency dependent deploy deployment deprecated desc describe desired
detail detect dial did didn't different digit directory disable disk dns do document does doesn't domain done down download driver
drop due duplicate duration during dynamic e each either else empty enable encode end endpoint ensure entry env environment eof
ephemeral equal err error escalation etcd evaluate event evict exceed except exec executable execute execution exist exit expect
expire expression external extra fail failure false fatal fetch field file final finalizer find finish first fleet float float64
folder follow for forbidden format found from full function g gate generate generation get git gitrepo given go got grant greater group
had handshake has have health helm helpful here hidden history hold hook horizontal host http https i id identifier if ignore illegal image
immutable implement import in in-progress include inclusive incompatible incorrect indent index ingress init initial initialize
input install installation instance instead insufficient int int32 int64 integer interface internal interrupt into invalid io ip is issue issuer
it item its job json k8s keep key kill kind known kube kubelet kubernetes kustomization kustomize label large last later latest
least length less level lifecycle like limit line list listen live liveness load local lock log long look lookup loop low lower
lowercase made main malformed manage manager manifest many map mapping marshal masked match max maximum may meet memory merge message meta
metadata method migration min minimum mismatch miss mode modified modify monitor more most mount multiple must mutate name namespace
need negative net network never new next nil no node non none not nothing null number o object obtain occur oci of off old on once
one only oom open operation operator option or other out outside over overlay own owner ownership panic parameter parse part patch
path pattern pause pending per perform permission permit persistent phase pipeline please pod pointer policies policy port possible
post post-delete post-install post-render post-rollback post-upgrade pre pre-delete pre-install pre-rollback pre-upgrade preemption
prefix prepare present pressure previous priority privilege privileged probe problem process profile progress properties property
protocol provide provision provisioner proxy pull pvc quantities quantity quota range rate rbac reach read readiness ready reason
receive reconcile record recreate ref refer reference refuse regex register registry regular reject release remote remove render
replace replica replicaset repo repository request require reset resolve resource response restart restrict result retention
retrieve retries retry return revision rfc role roll rollback rollout root route rpc rule run running runtime s same sandbox satisfy
scale scan schedulable schedule scheduler schema scheme scope seccomp second secret security see select selector sequence serve
server server-side service serviceaccount set setting setup short should side sign since size skip slice so some source spec
specific specification specified specify ssh stable start startup stat state stateful statefulset status statuscode still stop storage
store strategy stream strict string struct subdomain succeed success successfully such support sync syntax system tab tag taint
take target task tcp template terminate termination test than that the their them then there these they this those through time
timeout tls to token tolerate toleration too tpl transition transport true try type udp uid unable unauthorized unavailable unbound
undefined under unexpected unhealthy uninstall unique unknown unless unmarshal unpack unreachable unrecognized unresolved
unschedulable unsupported until untolerated up update upgrade url us usage use user valid validate validation value variable verb
verify version victim violate volume wait want warning was watch we webhook were what when where whether which while will with
within without work would write wrong x509 yaml yet you your zero
`;

const KNOWN = new Set(WORDS.split(/\s+/));
const ENDINGS = [/$/, /s$/, /es$/, /d$/, /ed$/, /ing$/];

export const isErrorWord = (word: string) =>
  [...ENDINGS.map((ending) => word.replace(ending, "")), word.replace(/ing$/, "e")].some(
    (stem) => stem && KNOWN.has(stem) && (stem === word || stem.length > 2),
  );
