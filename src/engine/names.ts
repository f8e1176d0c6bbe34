/** On everything we create. */
export const LABEL = 'dev.contractbox';

/** Starts the names of containers and scratch volumes. Their owner is in the name because images pass labels on. */
export const NAME_PREFIX = 'cbox';

/** Starts the name of each project's download cache. */
export const CACHE_VOLUME_PREFIX = 'contractbox-cache-';
