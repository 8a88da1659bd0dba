import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useAdvice } from '../api/insight-queries';
import { Badge } from '../ui/badge';
import { FINDING_TITLES, SEVERITY_LOOKS } from './findings';

const POLL_MS = 30_000;
/** So that scrolling through a long list asks for nothing. */
const DWELL_MS = 300;

/** Names a namespace's most serious finding. Advice walks the keys, so it is asked for only while on screen. */
export function AdviceHint({ name }: { name: string }): ReactNode {
  const host = useRef<HTMLSpanElement>(null);
  const [isInSight, setIsInSight] = useState(false);

  useEffect(() => {
    let dwell: ReturnType<typeof setTimeout> | undefined;
    const observer = new IntersectionObserver((entries) => {
      clearTimeout(dwell);
      dwell = setTimeout(() => setIsInSight(entries.at(-1)?.isIntersecting ?? false), DWELL_MS);
    });
    if (host.current) observer.observe(host.current);
    return () => {
      clearTimeout(dwell);
      observer.disconnect();
    };
  }, []);

  const { data = [], error } = useAdvice(name, { pollMs: POLL_MS, enabled: isInSight });
  const [first, ...others] = error ? [] : data.filter(({ severity }) => severity !== 'INFO');
  return (
    <span ref={host} className="flex max-w-full">
      {first && (
        <Badge tone={SEVERITY_LOOKS[first.severity].tone}>
          {FINDING_TITLES[first.code]}
          {others.length > 0 && ` +${others.length}`}
        </Badge>
      )}
    </span>
  );
}
