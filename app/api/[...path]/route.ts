import { nextServices } from "../../../lib/server/in-next.ts";

/** `plugport serve` answers these itself. They are here so that Next also works alone. */
async function answer(request: Request): Promise<Response> {
  return (await nextServices()).api(request);
}

export { answer as DELETE, answer as GET, answer as PATCH, answer as POST, answer as PUT };
