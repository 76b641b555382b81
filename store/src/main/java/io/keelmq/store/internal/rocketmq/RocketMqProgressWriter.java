package io.keelmq.store.internal.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes RocketMQ's progress files for delayed messages and timers, and its file of POP modes. A file with the right
 * content is left alone.
 */
public record RocketMqProgressWriter(Disk disk, StorePaths paths) {
    private static final int TIMER_CHECKPOINT_BYTES = 4096;

    /** Writes the next offset to deliver for each queue of the delay topic. */
    public void writeDelayOffsets(Map<Integer, Long> byQueueId) throws IOException {
        String table = byQueueId.entrySet().stream()
                // By level, and without quotes.
                .map(queue -> (queue.getKey() + 1) + ":" + queue.getValue())
                .collect(Collectors.joining(",", "{\"offsetTable\":{", "}}"));
        write("delayOffset.json", table.getBytes(UTF_8));
    }

    /**
     * Empties the timer wheel, and has RocketMQ fill it again from this offset of the timer topic. The wheel's files only
     * point at records in the log.
     */
    public void restartTimersAt(long offset) throws IOException {
        write(
                RocketMqProgress.TIMER_CHECKPOINT,
                ByteBuffer.allocate(TIMER_CHECKPOINT_BYTES)
                        .putLong(RocketMqProgress.TAKEN_BEFORE_AT, offset)
                        .putLong(RocketMqProgress.MASTER_TAKEN_BEFORE_AT, offset)
                        .array());
        for (String name : disk.list(paths.root())) {
            if (name.equals("timerlog") || name.matches("timerwheel(\\.[0-9]+)?")) { // 5.5 can keep snapshots of it
                DiskOperations.deleteTree(disk, paths.root().resolve(name));
                disk.flushDirectory(paths.root());
            }
        }
    }

    public void writeRequestModes(List<RequestMode> modes) throws IOException {
        JSONObject byTopic = new JSONObject();
        for (RequestMode mode : modes) {
            ((JSONObject) byTopic.computeIfAbsent(mode.topic(), topic -> new JSONObject()))
                    .put(
                            mode.group(),
                            JSONObject.of(
                                    "consumerGroup",
                                    mode.group(),
                                    "topic",
                                    mode.topic(),
                                    "mode",
                                    mode.pop() ? "POP" : "PULL",
                                    "popShareQueueNum",
                                    mode.sharedMembers()));
        }
        write(
                "messageRequestMode.json",
                JSONObject.of("messageRequestModeMap", byTopic).toString().getBytes(UTF_8));
    }

    private void write(String name, byte[] content) throws IOException {
        Path file = paths.config().resolve(name);
        if (!Arrays.equals(content, DiskOperations.readAll(disk, file).orElse(null))) {
            DiskOperations.replace(disk, file, content);
        }
    }
}
