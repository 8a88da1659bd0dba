import { CircleCheck } from 'lucide-react';
import { createContext, type ReactNode, use, useEffect, useState } from 'react';

const SHOWN_MS = 4000;

type ShowToast = (toast: { text: string }) => void;

const ToastContext = createContext<ShowToast>(() => {});

/** Confirms the last thing done. Failures are shown where they happened, and stay. */
export function ToastProvider({ children }: { children: ReactNode }): ReactNode {
  const [toast, setToast] = useState<{ text: string }>();

  useEffect(() => {
    if (!toast) return undefined;
    const timer = setTimeout(() => setToast(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ToastContext value={setToast}>
      {children}
      <div aria-live="polite" className="pointer-events-none fixed inset-x-4 bottom-20 z-40 flex justify-center">
        {toast && (
          <p className="wrap-anywhere flex items-center gap-2 rounded-lg bg-ink px-4 py-2.5 font-medium text-page shadow-lg motion-safe:animate-rise">
            <CircleCheck className="size-4 shrink-0" />
            {toast.text}
          </p>
        )}
      </div>
    </ToastContext>
  );
}

export function useToast(): ShowToast {
  return use(ToastContext);
}
