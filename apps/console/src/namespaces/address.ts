export function namespaceAddress(name: string): string {
  return `/namespace/?name=${encodeURIComponent(name)}`;
}
