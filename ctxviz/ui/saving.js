// Reports the desks that erasing would remove, and that the server does not hold.
export default function ({ data, setStateValue }) {
  if (data.is_answered) return;
  const desks = window.ctxvizStorage?.otherDesks?.(data.held) ?? [];
  if (desks.length) setStateValue("desks", desks);
}
