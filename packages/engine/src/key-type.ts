import { type ContainerType, KEY_TYPES, type KeyType } from '@ebbcache/commands';

// A key's form is its type and how it is stored: whole in its block or, if large, as a reference to its members.
const LARGE = 8;

export const STRING_FORM = 0;

export const packedForm = (type: KeyType): number => KEY_TYPES.indexOf(type);
export const largeForm = (type: ContainerType): number => packedForm(type) | LARGE;
export const isLargeForm = (form: number): boolean => form >= LARGE;
export const typeOfForm = (form: number): KeyType => KEY_TYPES[form & ~LARGE];
