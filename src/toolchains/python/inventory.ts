import { SCRIPTS, USER } from '../../host/container-paths.ts';
import type { Builder } from '../../images/builder.ts';
import { ownScript } from '../../images/traced/attempt.ts';
import { type Inventory, inventorySchema } from '../../images/traced/inventory.ts';

/** The packages of those Pythons or venvs. A missing one is skipped; of two versions, the later is listed. */
export async function pythonInventory(builder: Builder, prefixes: string[], isPinned: boolean): Promise<Inventory> {
  const command = ownScript(`${SCRIPTS}/python/inventory.py`, ...(isPinned ? [] : ['--others']), ...prefixes);
  return inventorySchema.parse({ ...JSON.parse(await builder.capture(command, { user: USER })), isPinned });
}
