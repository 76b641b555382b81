package io.keelmq.broker.internal.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Suggests the known setting that a misspelt key was probably meant to be. */
final class KeySuggester {
    /** Longer than any known key. It bounds the cost of the edit distance. */
    private static final int MAX_LENGTH = 60;

    private static final int MAX_EDITS = 3;
    private static final int CHARACTERS_PER_EDIT = 4;

    private KeySuggester() {}

    /**
     * Empty unless a known key is within a few typing errors. On a tie, KeelMQ's keys win over ignored RocketMQ keys.
     */
    static Optional<String> to(String key) {
        String typed = SettingEntry.normalizeKey(key);
        if (typed.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        List<String> candidates = new ArrayList<>();
        SettingsTable.all().forEach(setting -> candidates.add(setting.key()));
        UnsupportedKey.ALL.forEach(unsupported -> candidates.add(unsupported.key()));
        candidates.addAll(RocketMqKeys.all());

        String nearest = null;
        int least = Math.min(MAX_EDITS, typed.length() / CHARACTERS_PER_EDIT) + 1;
        for (String candidate : candidates) {
            int distance = editDistance(typed, SettingEntry.normalizeKey(candidate));
            if (distance < least) {
                nearest = candidate;
                least = distance;
            }
        }
        return Optional.ofNullable(nearest);
    }

    private static int editDistance(String a, String b) {
        int[] row = new int[b.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
