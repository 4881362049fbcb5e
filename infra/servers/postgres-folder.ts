import { existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, readlink, realpath, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

export interface Account {
  uid: number;
  gid: number;
}

/** PostgreSQL refuses to run as root, so root borrows an account. Anyone else runs it as themselves. */
export async function borrowedAccount(): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const name = (await execa("id", ["postgres"], { reject: false })).failed ? "nobody" : "postgres";
  const id = async (flag: string) => Number((await execa("id", [flag, name])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

/**
 * Returns a folder that the account can reach and write. Under a private folder such as /root there is
 * none, and opening that up is not ours to do: the files then go to /var/tmp, behind a link.
 */
export async function prepareClusterFolder(folder: string, account?: Account): Promise<string> {
  const cluster = join(folder, "cluster");
  await mkdir(folder, { recursive: true });
  if (!existsSync(cluster)) {
    // A link outlives its target when the system clears /var/tmp.
    await rm(cluster, { force: true });
    if (account && !(await canEnter(folder, account))) {
      await symlink(await mkdtemp("/var/tmp/foyer-postgres-"), cluster);
    } else {
      await mkdir(cluster);
    }
    if (account) await chown(cluster, account.uid, account.gid);
  }
  return realpath(cluster);
}

/** Removes the files that `prepareClusterFolder` had to put outside the folder, if any. */
export async function removeLinkedCluster(folder: string): Promise<void> {
  const target = await readlink(join(folder, "cluster")).catch(() => undefined);
  if (target) await rm(target, { recursive: true, force: true });
}

async function canEnter(folder: string, account: Account): Promise<boolean> {
  return !(await execa("test", ["-x", folder], { ...account, reject: false })).failed;
}
