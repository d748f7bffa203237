import { Diagnostics, formatPlace } from "../diagnostics.ts";
import { nameKey } from "../identity.ts";
import type { Capability, Diagnostic, Format, HostSupport } from "../model.ts";
import { quote } from "../text.ts";
import { exactVersion } from "../version.ts";
import { formatsOf } from "./detect-format.ts";
import { READERS } from "./formats/readers.ts";
import { otherLayouts, type Layout } from "./layouts.ts";
import { Reading, type PluginInput } from "./reading.ts";

/** Another host goes by another manifest, layout or format, and what that one would start must be listed too. */
export function readForOtherHosts(
  input: PluginInput,
  main: Reading,
  format: Format,
): { capabilities: Capability[][]; hosts: HostSupport[]; byLayoutAlone: Capability[] } {
  const has = (path: string): boolean => main.file(path) !== undefined;
  const readAs = (
    other: Format,
    manifest: string | undefined,
    layout?: Layout,
  ): { reading: Reading; hosts: HostSupport[] } => {
    const reading = new Reading({ ...input, diagnostics: new Diagnostics() }, manifest, layout);
    const isSibling = other === format && !layout;
    if (isSibling) READERS[other].check(reading);
    const { hosts } = READERS[other].read(reading);
    if (isSibling) compareManifests(main, reading);
    return { reading, hosts };
  };
  const readings = formatsOf(input.files).flatMap((other) => {
    const manifests = READERS[other].manifests.filter(has);
    if (other === format)
      return manifests
        .filter((path) => main.file(path)?.path !== main.manifest.file)
        .map((manifest) => ({ ...readAs(other, manifest), hosts: [] }));
    // A folder that is plainly another format's is not offered to the hosts that would take any folder.
    const isMeant = other !== "claude" || manifests.some((path) => path.includes("/"));
    return (manifests.length > 0 ? manifests : [undefined]).map((manifest, at) => {
      const found = readAs(other, manifest);
      return isMeant && at === 0 ? found : { ...found, hosts: [] };
    });
  });
  return {
    capabilities: readings.map(({ reading }) => reading.capabilities),
    hosts: readings.flatMap(({ hosts }) => hosts),
    byLayoutAlone: otherLayouts(has).flatMap((layout) => readAs("claude", undefined, layout).reading.capabilities),
  };
}

function compareManifests({ manifest, diagnostics }: Reading, other: Reading): void {
  // A fault in the other manifest stops its own host alone. Its name is compared below.
  const placeOf = (fault: Diagnostic): string => `${fault.code} ${formatPlace(fault)}`;
  const known = new Set(diagnostics.list.map(placeOf));
  const faults = other.diagnostics.list.filter((fault) => fault.code !== "name-mismatch" && !known.has(placeOf(fault)));
  diagnostics.addAll(faults.map((fault) => ({ ...fault, severity: "warning" })));
  for (const [key, normal] of [
    ["name", nameKey],
    ["version", exactVersion],
  ] as const) {
    const [own, theirs] = [manifest.get(key), other.manifest.get(key)];
    if (!own.text || !theirs.text || normal(own.text) === normal(theirs.text)) continue;
    const message = `The ${key} is ${quote(theirs.text)} here, but ${quote(own.text)} in ${manifest.file} counts.`;
    diagnostics.warn("files-disagree", message, "Make them agree, so that every host installs the same.", theirs.place);
  }
}
