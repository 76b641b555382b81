package io.keelmq.broker.internal.settings;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a RocketMQ setting for a feature that KeelMQ lacks. Ignoring it would mislead, so it stops the start.
 *
 * @param harmless the values that leave the feature off, and are allowed
 */
record UnsupportedKey(String key, List<String> harmless, String reason) {
    private static final List<String> OFF = List.of("false");

    private static final String REPLICAS =
            "KeelMQ replicates in its own way (raftNodeId and raftPeers), so this would give no second copy and no failover";
    private static final String STORE = "KeelMQ neither reads nor writes this kind of store";

    static final List<UnsupportedKey> ALL = List.of(
            new UnsupportedKey("brokerRole", List.of("ASYNC_MASTER"), REPLICAS),
            new UnsupportedKey("brokerId", List.of("0"), REPLICAS),
            new UnsupportedKey("enableDLegerCommitLog", OFF, REPLICAS),
            new UnsupportedKey("enableControllerMode", OFF, REPLICAS),
            new UnsupportedKey("enableControllerInNamesrv", OFF, REPLICAS),
            new UnsupportedKey("enableSlaveActingMaster", OFF, REPLICAS),
            new UnsupportedKey("duplicationEnable", OFF, REPLICAS),
            new UnsupportedKey("allAckInSyncStateSet", OFF, REPLICAS),
            new UnsupportedKey("totalReplicas", List.of("1"), REPLICAS),
            new UnsupportedKey("inSyncReplicas", List.of("1"), REPLICAS),
            new UnsupportedKey("minInSyncReplicas", List.of("1"), REPLICAS),
            new UnsupportedKey("storeType", List.of("default"), STORE),
            new UnsupportedKey("configManagerVersion", List.of("v1"), STORE),
            new UnsupportedKey("messageStorePlugIn", List.of(""), STORE),
            new UnsupportedKey("readOnlyCommitLogStorePaths", List.of(""), STORE),
            new UnsupportedKey("rocksdbCQDoubleWriteEnable", OFF, STORE),
            new UnsupportedKey("timerRocksDBEnable", OFF, STORE),
            new UnsupportedKey("transRocksDBEnable", OFF, STORE),
            new UnsupportedKey("indexRocksDBEnable", OFF, STORE),
            new UnsupportedKey("popConsumerKVServiceEnable", OFF, STORE),
            new UnsupportedKey("enableLmq", OFF, STORE),
            new UnsupportedKey("enableMultiDispatch", OFF, STORE));

    static @Nullable UnsupportedKey find(String key) {
        String normalized = SettingEntry.normalizeKey(key);
        for (UnsupportedKey unsupported : ALL) {
            if (SettingEntry.normalizeKey(unsupported.key()).equals(normalized)) {
                return unsupported;
            }
        }
        return null;
    }

    /** Rejects every value that is not known to be harmless, including a misspelt one. */
    void check(SettingEntry entry, ValidationReport report) {
        if (new ValueType.Choice<>(harmless).parse(entry.value()).isEmpty()) {
            report.error(entry.describeWithValue() + ", but " + reason + "; allowed: " + allowed());
        }
    }

    String allowed() {
        return harmless.contains("") ? "no value" : String.join(", ", harmless);
    }
}
