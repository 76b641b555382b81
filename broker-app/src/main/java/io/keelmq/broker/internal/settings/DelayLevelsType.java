package io.keelmq.broker.internal.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Parses and formats the value of {@code messageDelayLevel}, such as {@code 1s 5s 1m 2h 1d}. */
record DelayLevelsType() implements ValueType<List<Duration>> {
    private static final String UNITS = "smhd";
    private static final List<Long> UNIT_SECONDS = List.of(1L, 60L, 3600L, 86_400L);

    @Override
    public Optional<List<Duration>> parse(String text) {
        List<Duration> levels = new ArrayList<>();
        for (String word : text.strip().toLowerCase(Locale.ROOT).split("[\\h,]+", -1)) {
            if (!word.matches("[0-9]{1,9}[smhd]")) {
                return Optional.empty();
            }
            int last = word.length() - 1;
            levels.add(Duration.ofSeconds(
                    Long.parseLong(word.substring(0, last)) * UNIT_SECONDS.get(UNITS.indexOf(word.charAt(last)))));
        }
        return Optional.of(List.copyOf(levels));
    }

    @Override
    public String allowed() {
        return "times with s, m, h or d, and spaces between them";
    }

    @Override
    public String show(List<Duration> levels) {
        return levels.stream().map(DelayLevelsType::inLargestUnit).collect(Collectors.joining(" "));
    }

    private static String inLargestUnit(Duration delay) {
        int unit = UNITS.length() - 1;
        while (delay.toSeconds() % UNIT_SECONDS.get(unit) != 0) {
            unit--;
        }
        return delay.toSeconds() / UNIT_SECONDS.get(unit) + UNITS.substring(unit, unit + 1);
    }
}
