import { signInOf } from "@/lib/server/access/settings";
import { DEFAULT_PORT, startDashboard } from "@/lib/server/start";
import { defineCommand, type Flags, inGroup, switchFlag, valueFlag } from "./command";
import { choiceOf, SOURCE_OPTIONS } from "./options";
import { parsePort, print, untilSignalled } from "./run";
import { TELEMETRY_OPTIONS, telemetryOf } from "./telemetry";

export const PORT_OPTION = {
  port: { ...valueFlag("The port to listen on. 0 picks a free one"), default: String(DEFAULT_PORT) },
};

const SIGN_IN_OPTIONS = inGroup("Signing in, which needs HOLDFAST_SESSION_KEY:", {
  "public-url": valueFlag("The address that people open"),
  "oidc-issuer": valueFlag(
    "The URL of an OpenID Connect provider. The secret is read from HOLDFAST_OIDC_CLIENT_SECRET",
  ),
  "oidc-client-id": valueFlag("Holdfast's client ID at that provider"),
  "oidc-scopes": valueFlag("The scopes to ask for. Default: email profile"),
  "oidc-username-claim": valueFlag("The claim that names the user. Default: email"),
  "oidc-username-prefix": valueFlag("Text to put before the user's name"),
  "oidc-groups-claim": valueFlag("The claim that lists the user's groups. Default: groups"),
  "oidc-groups-prefix": valueFlag("Text to put before each group's name"),
  "token-sign-in": switchFlag("Accept Kubernetes tokens"),
  "rancher-url": valueFlag("With --token-sign-in, also accept the API tokens of this Rancher"),
});

const OPTIONS = {
  ...SOURCE_OPTIONS,
  ...SIGN_IN_OPTIONS,
  ...TELEMETRY_OPTIONS,
  ...PORT_OPTION,
  host: valueFlag("The address to listen on. Any beyond loopback needs a way to sign in. Default: 127.0.0.1"),
  "read-only": switchFlag("Let nobody decide or change a policy"),
};

async function run(values: Flags<typeof OPTIONS>) {
  const signIn = signInOf(values, process.env);
  const telemetry = telemetryOf(values, "dashboard");
  const port = parsePort(values.port);
  const dashboard = await startDashboard({
    ...choiceOf(values),
    port,
    signIn,
    telemetry,
    isReadOnly: values["read-only"],
  });
  // The URL of a dashboard with no sign-in carries its token, which is not for a log.
  if (signIn) telemetry.log(`Holdfast listens at ${dashboard.url} for ${signIn.publicUrl}`);
  else print(`Holdfast is at ${dashboard.url}`);
  await untilSignalled();
  await dashboard.stop();
  return 0;
}

export const serve = defineCommand({
  name: "$0",
  summary: "Serve the dashboard, for the current context of your kubeconfig",
  flags: OPTIONS,
  details:
    "These flags are the dashboard's. Add --help to a command for its own. holdfast --version prints the version.",
  run,
});
