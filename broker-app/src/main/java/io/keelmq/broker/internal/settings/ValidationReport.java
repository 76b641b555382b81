package io.keelmq.broker.internal.settings;

import java.util.ArrayList;
import java.util.List;

/** Collects the errors, warnings and notes from validating the settings. Any error stops the start. */
public final class ValidationReport {
    private final List<String> errors = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public List<String> errors() {
        return List.copyOf(errors);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    void error(String message) {
        errors.add(message);
    }

    void warn(String message) {
        warnings.add(message);
    }

    void note(String message) {
        notes.add(message);
    }
}
