import { signIn } from './session-store';
import { tokenFromFragment } from './token-text';

/** Signs in with the token in the address, if there is one, and takes it out of the address bar and the history. */
export function acceptSignInLink(): void {
  const token = tokenFromFragment(location.hash);
  if (token === undefined) return;
  history.replaceState(null, '', location.pathname + location.search);
  if (token) signIn(token);
}
