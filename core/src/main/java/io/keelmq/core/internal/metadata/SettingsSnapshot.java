package io.keelmq.core.internal.metadata;

import java.util.Map;

/**
 * Lists the settings of all topics, or of all consumer groups, in the form in which the store's JSON files hold them.
 *
 * @param version grows with each change of any topic or group
 */
public record SettingsSnapshot(long version, Map<String, Map<String, Object>> byName) {}
