package io.keelmq.broker.internal.settings;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Parses and formats a setting that lists host names, and converts the names to lower case. */
record HostNamesType() implements ValueType<Set<String>> {
    @Override
    public Optional<Set<String>> parse(String text) {
        Set<String> names = new TreeSet<>(List.of(text.toLowerCase(Locale.ROOT).split("[,; ]+", -1)));
        names.remove("");
        return !names.isEmpty() && names.stream().allMatch(name -> name.matches("[a-z0-9._-]{1,253}"))
                ? Optional.of(names)
                : Optional.empty();
    }

    @Override
    public String allowed() {
        return "host names without ports, joined by commas";
    }

    @Override
    public String show(Set<String> names) {
        return String.join(",", names);
    }
}
