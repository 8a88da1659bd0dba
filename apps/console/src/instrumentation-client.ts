// Next runs this file before its router starts. Any later, the router would remember the address with the token in it.
import { acceptSignInLink } from './session/sign-in-link';

acceptSignInLink();
window.addEventListener('hashchange', acceptSignInLink);
