import { PlugportError } from "../../format/errors.ts";

/** Takes the place of `serve` in the small package. */
export function serve(): never {
  throw new PlugportError(
    "no-server",
    "This is plugport-cli, which has the commands and the host library but no registry.",
    "Install the plugport package to run one, or set PLUGPORT_REGISTRY to the address of another.",
  );
}
