/** Raise this when the same files would be read differently, so that registries and hosts read them again. */
export const READER_REVISION = 4;
