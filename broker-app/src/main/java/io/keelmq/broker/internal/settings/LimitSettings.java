package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.Limits;
import io.keelmq.broker.internal.network.NetworkLimits;
import io.keelmq.broker.internal.settings.ValueType.Size;
import io.keelmq.broker.internal.settings.ValueType.WholeNumber;
import io.keelmq.protocol.internal.frame.FrameLayout;
import java.time.Duration;
import java.util.Map;

/** The settings of {@link Limits}. */
final class LimitSettings {
    static final SettingSection SECTION = new SettingSection("Limits");

    private static final Limits USUAL = Limits.defaults(false);
    private static final WholeNumber COUNT = new WholeNumber(1, 100_000_000);
    private static final WholeNumber SECONDS = new WholeNumber(1, 86_400);
    private static final Size BUFFERS = new Size(256 << 10, 1L << 40);

    private static final Setting<Long> FRAME_BYTES = SECTION.add(
            "maxFrameSize",
            new Size(4096, FrameLayout.MAX_FRAME_BYTES),
            (long) USUAL.network().maxFrameBytes(),
            "A request, with its header and body.");
    private static final Setting<Long> HEADER_BYTES = SECTION.add(
            "maxHeaderSize",
            new Size(1024, FrameLayout.MAX_HEADER_BYTES),
            (long) USUAL.network().maxHeaderBytes(),
            "A request's header, which holds a message's properties.");
    private static final Setting<Integer> JSON_DEPTH = SECTION.add(
            "maxJsonDepth",
            new WholeNumber(8, FrameLayout.MAX_JSON_DEPTH),
            USUAL.network().maxJsonDepth(),
            "Levels of nesting in a header or body. Clients use 6.");
    private static final Setting<Integer> CONNECTIONS = SECTION.add(
            "maxConnections",
            COUNT,
            null,
            "Unset, one for each 16 KiB of heap, or each 64 KiB with TLS, and 512 fewer than the process may open files.");
    private static final Setting<Integer> CONNECTIONS_PER_ADDRESS = SECTION.add(
            "maxConnectionsPerAddress",
            COUNT,
            null,
            "From one IP address. Unset, only `maxConnections` counts, as many clients may share an address.");
    private static final Setting<Long> UNFINISHED_BYTES = SECTION.add(
            "maxUnfinishedBytes",
            BUFFERS,
            null,
            "Of frames that have arrived in part. Unset, an eighth of the heap, up to 32 MiB.");
    private static final Setting<Long> UNSENT_BYTES = SECTION.add(
            "maxUnsentBytes",
            BUFFERS,
            null,
            "Of answers that clients have not read. Unset, an eighth of the heap, up to 32 MiB.");
    private static final Setting<Integer> IDLE_SECONDS = SECTION.add(
            "serverChannelMaxIdleTimeSeconds",
            SECONDS,
            (int) USUAL.network().idleTimeout().toSeconds(),
            "A silent connection is closed after so long. Clients send a heartbeat every 30 s.");
    private static final Setting<Integer> FRAME_SECONDS = SECTION.add(
            "frameTimeoutSeconds",
            SECONDS,
            (int) USUAL.network().frameTimeout().toSeconds(),
            "How long one frame, or a TLS handshake, may take to arrive.");
    private static final Setting<Integer> HELD_PULLS = SECTION.add(
            "maxHeldPulls",
            COUNT,
            null,
            "Pulls that wait for a message. A pop counts twice, and each 32 characters of a filter once more. Unset, one for each 4 KiB of heap.");
    private static final Setting<Integer> HELD_PULLS_PER_CONNECTION = SECTION.add(
            "maxHeldPullsPerConnection", COUNT, USUAL.maxHeldPullsPerConnection(), "The same, for one connection.");
    private static final Setting<Long> SUBSCRIPTION_BYTES = SECTION.add(
            "maxSubscriptionBytes",
            new Size(4096, 1L << 40),
            null,
            "Heap for the groups and subscriptions that heartbeats bring. Unset, a sixteenth of the heap.");
    private static final Setting<Integer> TOPICS = SECTION.add(
            "maxTopics",
            COUNT,
            USUAL.maxTopics(),
            "Clients can create no more. Retry and dead-letter topics count, but the broker always makes them.");
    private static final Setting<Integer> QUEUES =
            SECTION.add("maxQueues", COUNT, USUAL.maxQueues(), "The same, for the queues of all topics.");
    private static final Setting<Integer> GROUPS =
            SECTION.add("maxGroups", COUNT, USUAL.maxGroups(), "The same, for consumer groups.");

    private static final Setting<Integer> OFFSETS = SECTION.add(
            "maxConsumerOffsets",
            COUNT,
            null,
            "The same, for pairs of a group and a queue. Unset, one for each KiB of heap.");

    private LimitSettings() {}

    static Limits of(SettingValues values, boolean tls) {
        Limits usual = tls ? Limits.defaults(true) : USUAL;
        NetworkLimits network = usual.network();
        return new Limits(
                new NetworkLimits(
                        Math.toIntExact(values.get(FRAME_BYTES)),
                        Math.toIntExact(values.get(HEADER_BYTES)),
                        values.get(JSON_DEPTH),
                        values.given(CONNECTIONS).orElse(network.maxConnections()),
                        values.given(CONNECTIONS_PER_ADDRESS).orElse(network.maxConnectionsPerAddress()),
                        values.given(UNFINISHED_BYTES).orElse(network.maxUnfinishedBytes()),
                        values.given(UNSENT_BYTES).orElse(network.maxUnsentBytes()),
                        Duration.ofSeconds(values.get(IDLE_SECONDS)),
                        Duration.ofSeconds(values.get(FRAME_SECONDS))),
                values.given(HELD_PULLS).orElse(usual.maxHeldPulls()),
                values.get(HELD_PULLS_PER_CONNECTION),
                values.given(SUBSCRIPTION_BYTES).orElse(usual.maxSubscriptionBytes()),
                values.get(TOPICS),
                values.get(QUEUES),
                values.get(GROUPS),
                values.given(OFFSETS).orElse(usual.maxOffsets()));
    }

    /** The values of those that follow the heap. */
    static Map<String, String> derived(Limits limits) {
        return Map.of(
                CONNECTIONS.key(),
                Integer.toString(limits.network().maxConnections()),
                UNFINISHED_BYTES.key(),
                BUFFERS.show(limits.network().maxUnfinishedBytes()),
                UNSENT_BYTES.key(),
                BUFFERS.show(limits.network().maxUnsentBytes()),
                OFFSETS.key(),
                Integer.toString(limits.maxOffsets()),
                HELD_PULLS.key(),
                Integer.toString(limits.maxHeldPulls()),
                SUBSCRIPTION_BYTES.key(),
                BUFFERS.show(limits.maxSubscriptionBytes()));
    }
}
