import type { Engine } from './engine.ts';
import { removeImage } from './images.ts';
import { decodeLabels } from './labels.ts';
import { LABEL } from './names.ts';

export interface StoredImage {
  id: string;
  name: string;
  parent: string | undefined;
  /** The id of the project whose files it holds. */
  project: string | undefined;
  /** Without the images below it. */
  bytes: number;
  createdAt: number;
}

const OURS = /(^|\/)contractbox\/[\w-]+:[0-9a-f]{24}$/;

/** The images that we named. One that a user built on ours, or gave a name of their own, is theirs. */
export async function listOwnImages(engine: Engine): Promise<StoredImage[]> {
  const all = await engine.docker.listImages();
  const sizes = new Map(all.map(({ Id, Size }) => [Id, Size]));
  return all.flatMap(({ Id, RepoTags, Labels, Size, Created }) => {
    const { parent, project } = decodeLabels(Labels);
    const bytes = Math.max(0, Size - (sizes.get(parent ?? '') ?? 0));
    return (RepoTags ?? [])
      .filter((tag) => OURS.test(tag))
      .map((name) => ({ id: Id, name, parent, project, bytes, createdAt: Created * 1000 }));
  });
}

/** The ids of the images from which a container exists. */
export async function imagesInUse(engine: Engine): Promise<Set<string>> {
  return new Set((await engine.docker.listContainers({ all: true })).map(({ ImageID }) => ImageID));
}

export async function listOwnVolumes(engine: Engine): Promise<{ name: string; bytes: number; inUse: boolean }[]> {
  type Usage = { Name: string; Labels: Record<string, string> | null; UsageData?: { Size: number; RefCount: number } };
  const { Volumes } = (await engine.docker.df()) as { Volumes: Usage[] | null };
  return (Volumes ?? [])
    .filter(({ Labels }) => Labels && LABEL in Labels)
    .map(({ Name, UsageData }) => ({
      name: Name,
      bytes: Math.max(0, UsageData?.Size ?? 0),
      inUse: Boolean(UsageData?.RefCount),
    }));
}

/** Leaves alone an image that is in use, with all below it. */
export async function removeWithDescendants(engine: Engine, name: string): Promise<void> {
  const [images, inUse] = await Promise.all([listOwnImages(engine), imagesInUse(engine)]);
  const remove = async (image: StoredImage): Promise<boolean> => {
    let isFree = !inUse.has(image.id);
    for (const child of images.filter(({ parent }) => parent === image.id)) isFree = (await remove(child)) && isFree;
    return isFree && removeImage(engine, image.name);
  };
  const image = images.find((candidate) => candidate.name.endsWith(name));
  if (image) await remove(image);
}
