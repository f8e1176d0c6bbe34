/** The files that Git would commit. Paths use "/" and start at the repository's root. */
export interface ProjectFiles {
  /** The project's folder: '' at the root. */
  subfolder: string;
  /** The names in a folder, or none. */
  list(folder: string): Promise<string[]>;
  read(file: string): Promise<Uint8Array | undefined>;
}
