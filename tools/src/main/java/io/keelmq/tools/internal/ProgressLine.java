package io.keelmq.tools.internal;

import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Shows the progress of a long job on standard error. A terminal gets one line that is redrawn and finally erased. A
 * file or pipe gets a plain line every few seconds, so a short job prints nothing. Not thread-safe.
 */
public final class ProgressLine implements AutoCloseable {
    private static final long REDRAW_NANOS = Duration.ofMillis(200).toNanos();
    private static final long LOG_NANOS = Duration.ofSeconds(5).toNanos();
    private static final String ERASE_LINE = "\r\033[K";
    private static final int BAR_CELLS = 16;
    /** A line that wraps cannot be redrawn. */
    private static final int MAX_COLUMNS = 79;

    private final Terminal terminal;
    private final LongSupplier nanoClock;
    private long shownAtNanos;
    private boolean drawn;

    public ProgressLine(Terminal terminal) {
        this(terminal, System::nanoTime);
    }

    ProgressLine(Terminal terminal, LongSupplier nanoClock) {
        this.terminal = terminal;
        this.nanoClock = nanoClock;
        shownAtNanos = nanoClock.getAsLong();
    }

    /** Is cheap to call often, because the text is computed only when it is shown. */
    public void update(Supplier<String> text) {
        if (isDue()) {
            show(text.get());
        }
    }

    /** Shows the text after a progress bar for a fraction from 0 to 1. */
    public void update(double fraction, Supplier<String> text) {
        if (isDue()) {
            double done = Math.max(0, Math.min(1, fraction));
            int cells = (int) (done * BAR_CELLS);
            String bar = terminal.errIsTty() ? "[" + "#".repeat(cells) + "-".repeat(BAR_CELLS - cells) + "] " : "";
            show(bar + String.format(Locale.ROOT, "%3d%% ", (int) (done * 100)) + text.get());
        }
    }

    private boolean isDue() {
        return nanoClock.getAsLong() - shownAtNanos >= (terminal.errIsTty() ? REDRAW_NANOS : LOG_NANOS);
    }

    private void show(String text) {
        shownAtNanos = nanoClock.getAsLong();
        String safe = SafeText.line(text);
        if (terminal.errIsTty()) {
            terminal.err().print(ERASE_LINE + safe.substring(0, Math.min(safe.length(), MAX_COLUMNS)));
            terminal.err().flush();
            drawn = true;
        } else {
            terminal.err().println(safe);
        }
    }

    /** Erases the line, so that something else can be printed; a later update draws it again. */
    public void clear() {
        if (drawn) {
            terminal.err().print(ERASE_LINE);
            terminal.err().flush();
            drawn = false;
        }
    }

    @Override
    public void close() {
        clear();
    }
}
