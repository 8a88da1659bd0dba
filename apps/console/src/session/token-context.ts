import { createContext, use } from 'react';

export const TokenContext = createContext<string | undefined>(undefined);

export function useToken(): string {
  const token = use(TokenContext);
  if (token === undefined) throw new Error('useToken needs a signed-in session above it');
  return token;
}
