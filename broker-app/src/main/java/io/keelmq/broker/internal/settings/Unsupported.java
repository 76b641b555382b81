package io.keelmq.broker.internal.settings;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A RocketMQ key that promises what KeelMQ does not give, so that ignoring it would mislead.
 *
 * @param harmless the values with which it promises nothing
 */
record Unsupported(String key, List<String> harmless, String reason) {
    private static final List<String> OFF = List.of("false");

    private static final String REPLICAS =
            "KeelMQ replicates in its own way (raftNodeId and raftPeers), so this would give no second copy and no failover";
    private static final String STORE = "KeelMQ neither reads nor writes this kind of store";

    static final List<Unsupported> ALL = List.of(
            new Unsupported("brokerRole", List.of("ASYNC_MASTER"), REPLICAS),
            new Unsupported("brokerId", List.of("0"), REPLICAS),
            new Unsupported("enableDLegerCommitLog", OFF, REPLICAS),
            new Unsupported("enableControllerMode", OFF, REPLICAS),
            new Unsupported("enableControllerInNamesrv", OFF, REPLICAS),
            new Unsupported("enableSlaveActingMaster", OFF, REPLICAS),
            new Unsupported("duplicationEnable", OFF, REPLICAS),
            new Unsupported("allAckInSyncStateSet", OFF, REPLICAS),
            new Unsupported("totalReplicas", List.of("1"), REPLICAS),
            new Unsupported("inSyncReplicas", List.of("1"), REPLICAS),
            new Unsupported("minInSyncReplicas", List.of("1"), REPLICAS),
            new Unsupported("storeType", List.of("default"), STORE),
            new Unsupported("configManagerVersion", List.of("v1"), STORE),
            new Unsupported("messageStorePlugIn", List.of(""), STORE),
            new Unsupported("readOnlyCommitLogStorePaths", List.of(""), STORE),
            new Unsupported("rocksdbCQDoubleWriteEnable", OFF, STORE),
            new Unsupported("timerRocksDBEnable", OFF, STORE),
            new Unsupported("transRocksDBEnable", OFF, STORE),
            new Unsupported("indexRocksDBEnable", OFF, STORE),
            new Unsupported("popConsumerKVServiceEnable", OFF, STORE),
            new Unsupported("enableLmq", OFF, STORE),
            new Unsupported("enableMultiDispatch", OFF, STORE));

    static @Nullable Unsupported find(String key) {
        String folded = Entry.fold(key);
        for (Unsupported unsupported : ALL) {
            if (Entry.fold(unsupported.key()).equals(folded)) {
                return unsupported;
            }
        }
        return null;
    }

    /** Whatever is not known to be harmless is refused, a misspelt value too. */
    void check(Entry entry, Findings findings) {
        if (new ValueType.Choice<>(harmless).parse(entry.value()).isEmpty()) {
            findings.error(entry.aboutValue() + ", but " + reason + "; allowed: " + allowed());
        }
    }

    String allowed() {
        return harmless.contains("") ? "no value" : String.join(", ", harmless);
    }
}
