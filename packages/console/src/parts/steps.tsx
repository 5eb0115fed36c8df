const STEPS = ['Dry run', 'Review', 'Apply'] as const;

export function Steps({ current }: { current: (typeof STEPS)[number] }) {
  return (
    <ol class="steps" aria-label="Steps">
      {STEPS.map((step) => (
        <li key={step} aria-current={step === current ? 'step' : undefined}>
          {step}
        </li>
      ))}
    </ol>
  );
}
