package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.Limits;
import io.keelmq.broker.internal.settings.ValueType.Size;
import io.keelmq.broker.internal.settings.ValueType.WholeNumber;
import io.keelmq.core.internal.config.ResourceLimits;
import io.keelmq.remoting.internal.connection.FrameLimits;
import io.keelmq.transport.internal.NetworkLimits;
import java.time.Duration;
import java.util.Map;

/** Declares the settings for connection, memory and object limits, and builds {@link Limits} from them. */
final class LimitSettings {
    static final SettingSection SECTION = new SettingSection("Limits");

    private static final Limits DEFAULTS = Limits.defaults(false);
    private static final WholeNumber COUNT = new WholeNumber(1, 100_000_000);
    private static final WholeNumber SECONDS = new WholeNumber(1, 86_400);
    private static final Size BUFFERS = new Size(256 << 10, 1L << 40);

    private static final Setting<Long> FRAME_BYTES = SECTION.add(
            "maxFrameSize",
            new Size(4096, FrameLimits.DEFAULT.maxFrameBytes()),
            (long) DEFAULTS.frames().maxFrameBytes(),
            "The largest request, including header and body.");
    private static final Setting<Long> HEADER_BYTES = SECTION.add(
            "maxHeaderSize",
            new Size(1024, FrameLimits.DEFAULT.maxHeaderBytes()),
            (long) DEFAULTS.frames().maxHeaderBytes(),
            "The largest request header, which holds a message's properties.");
    private static final Setting<Integer> JSON_DEPTH = SECTION.add(
            "maxJsonDepth",
            new WholeNumber(8, FrameLimits.DEFAULT.maxJsonDepth()),
            DEFAULTS.frames().maxJsonDepth(),
            "The deepest JSON nesting in a header or body. Clients use 6.");
    private static final Setting<Integer> CONNECTIONS = SECTION.add(
            "maxConnections",
            COUNT,
            null,
            "Open client connections. Unset, one per 16 KiB of heap (64 KiB with TLS), and at most the open-file limit minus 512.");
    private static final Setting<Integer> CONNECTIONS_PER_ADDRESS = SECTION.add(
            "maxConnectionsPerAddress",
            COUNT,
            null,
            "Connections from one IP address. Unset, only `maxConnections` applies, because many clients may share an address.");
    private static final Setting<Long> UNFINISHED_BYTES = SECTION.add(
            "maxUnfinishedBytes",
            BUFFERS,
            null,
            "Memory for partly received requests. Unset, an eighth of the heap, up to 32 MiB.");
    private static final Setting<Long> UNSENT_BYTES = SECTION.add(
            "maxUnsentBytes",
            BUFFERS,
            null,
            "Memory for responses that clients have not read yet. Unset, an eighth of the heap, up to 32 MiB.");
    private static final Setting<Integer> IDLE_SECONDS = SECTION.add(
            "serverChannelMaxIdleTimeSeconds",
            SECONDS,
            (int) DEFAULTS.network().idleTimeout().toSeconds(),
            "Seconds after which an idle connection is closed. Clients send a heartbeat every 30 s.");
    private static final Setting<Integer> FRAME_SECONDS = SECTION.add(
            "frameTimeoutSeconds",
            SECONDS,
            (int) DEFAULTS.network().frameTimeout().toSeconds(),
            "Seconds in which a request or a TLS handshake must arrive completely.");
    private static final Setting<Integer> HELD_PULLS = SECTION.add(
            "maxHeldPulls",
            COUNT,
            null,
            "Long polls waiting for a message. A pop counts as two, and every 32 characters of a filter as one more. Unset, one per 4 KiB of heap.");
    private static final Setting<Integer> HELD_PULLS_PER_CONNECTION = SECTION.add(
            "maxHeldPullsPerConnection",
            COUNT,
            DEFAULTS.resources().maxHeldPullsPerConnection(),
            "Long polls on one connection.");
    private static final Setting<Long> SUBSCRIPTION_BYTES = SECTION.add(
            "maxSubscriptionBytes",
            new Size(4096, 1L << 40),
            null,
            "Heap for the consumer groups and subscriptions that clients declare in heartbeats. Unset, a sixteenth of the heap.");
    private static final Setting<Integer> TOPICS = SECTION.add(
            "maxTopics",
            COUNT,
            DEFAULTS.resources().maxTopics(),
            "Topics that clients can create. Retry and dead-letter topics count, but are created even above the limit.");
    private static final Setting<Integer> QUEUES = SECTION.add(
            "maxQueues", COUNT, DEFAULTS.resources().maxQueues(), "Queues that clients can create, over all topics.");
    private static final Setting<Integer> GROUPS = SECTION.add(
            "maxGroups", COUNT, DEFAULTS.resources().maxGroups(), "Consumer groups that clients can create.");

    private static final Setting<Integer> OFFSETS = SECTION.add(
            "maxConsumerOffsets",
            COUNT,
            null,
            "Committed offsets, one for each consumer group and queue. Unset, one per KiB of heap.");

    private LimitSettings() {}

    static Limits of(SettingValues values, boolean tls) {
        Limits defaults = tls ? Limits.defaults(true) : DEFAULTS;
        NetworkLimits network = defaults.network();
        return new Limits(
                new NetworkLimits(
                        values.given(CONNECTIONS).orElse(network.maxConnections()),
                        values.given(CONNECTIONS_PER_ADDRESS).orElse(network.maxConnectionsPerAddress()),
                        values.given(UNFINISHED_BYTES).orElse(network.maxUnfinishedBytes()),
                        values.given(UNSENT_BYTES).orElse(network.maxUnsentBytes()),
                        Duration.ofSeconds(values.get(IDLE_SECONDS)),
                        Duration.ofSeconds(values.get(FRAME_SECONDS))),
                new FrameLimits(
                        Math.toIntExact(values.get(FRAME_BYTES)),
                        Math.toIntExact(values.get(HEADER_BYTES)),
                        values.get(JSON_DEPTH)),
                new ResourceLimits(
                        values.given(HELD_PULLS).orElse(defaults.resources().maxHeldPulls()),
                        values.get(HELD_PULLS_PER_CONNECTION),
                        values.given(SUBSCRIPTION_BYTES)
                                .orElse(defaults.resources().maxSubscriptionBytes()),
                        values.get(TOPICS),
                        values.get(QUEUES),
                        values.get(GROUPS),
                        values.given(OFFSETS).orElse(defaults.resources().maxOffsets())));
    }

    /** The effective values of the limits whose defaults depend on the heap size. */
    static Map<String, String> derived(Limits limits) {
        return Map.of(
                CONNECTIONS.key(),
                Integer.toString(limits.network().maxConnections()),
                UNFINISHED_BYTES.key(),
                BUFFERS.show(limits.network().maxUnfinishedBytes()),
                UNSENT_BYTES.key(),
                BUFFERS.show(limits.network().maxUnsentBytes()),
                OFFSETS.key(),
                Integer.toString(limits.resources().maxOffsets()),
                HELD_PULLS.key(),
                Integer.toString(limits.resources().maxHeldPulls()),
                SUBSCRIPTION_BYTES.key(),
                BUFFERS.show(limits.resources().maxSubscriptionBytes()));
    }
}
