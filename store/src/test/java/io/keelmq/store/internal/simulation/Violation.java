package io.keelmq.store.internal.simulation;

/**
 * Signals that the store broke a guarantee in a simulation. It is an {@link Error}, so that no handler in the store
 * catches it.
 */
public final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    public Violation(String message, Throwable cause) {
        super(message, cause);
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    public static void unless(boolean kept, String format, Object... arguments) {
        if (!kept) {
            throw new Violation(format.formatted(arguments), null);
        }
    }
}
