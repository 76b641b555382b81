package io.keelmq.common.internal.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists the queues over which a topic's ordering keys are hashed, in the form of RocketMQ's {@code orderTopicConf}:
 * {@code broker-a:8;broker-b:8}. In {@code broker-a:8/4}, that broker has since been reduced to four queues, and the
 * keys of the others are mapped onto those four. So a key never changes its queue while that queue exists.
 */
public record KeyQueues(List<BrokerQueues> brokers) {
    /** The topic attribute that stores the list. */
    public static final String ATTRIBUTE = "ordering.queues";

    public static final int MAX_LENGTH = 8192;

    private static final int MAX_QUEUES = 1 << 20;
    private static final Pattern SHARE = Pattern.compile("([!-~]+):([1-9][0-9]{0,5}(?:/[1-9][0-9]{0,5}){0,63})");

    /** One broker's queues. {@code counts} has its original number of queues, and the number after each reduction. */
    public record BrokerQueues(String broker, List<Integer> counts) {
        public int slots() {
            return counts.get(0);
        }

        /** How many queues its keys use now. */
        public int queues() {
            return Collections.min(counts);
        }

        public int queueOf(int slot) {
            int queue = slot;
            for (int count : counts) {
                queue %= count;
            }
            return queue;
        }

        BrokerQueues reducedTo(int queues) {
            return queues < 1 || queues >= queues()
                    ? this
                    : new BrokerQueues(
                            broker,
                            Stream.concat(counts.stream(), Stream.of(queues)).toList());
        }

        @Override
        public String toString() {
            return counts.stream().map(String::valueOf).collect(Collectors.joining("/", broker + ":", ""));
        }
    }

    /** Empty if the text does not have this form. */
    public static Optional<KeyQueues> parse(String text) {
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        List<BrokerQueues> brokers = new ArrayList<>();
        for (String part : text.strip().replaceFirst(";$", "").split(";", -1)) {
            Matcher share = SHARE.matcher(part);
            if (!share.matches()) {
                return Optional.empty();
            }
            brokers.add(new BrokerQueues(
                    share.group(1),
                    Arrays.stream(share.group(2).split("/", -1))
                            .map(Integer::valueOf)
                            .toList()));
        }
        return brokers.stream().mapToLong(BrokerQueues::slots).sum() > MAX_QUEUES
                ? Optional.empty()
                : Optional.of(new KeyQueues(List.copyOf(brokers)));
    }

    public Optional<BrokerQueues> forBroker(String broker) {
        return brokers.stream().filter(share -> share.broker().equals(broker)).findFirst();
    }

    /** Returns a list in which this broker's keys use at most this many queues. */
    public KeyQueues reducedTo(String broker, int queues) {
        return new KeyQueues(brokers.stream()
                .map(share -> share.broker().equals(broker) ? share.reducedTo(queues) : share)
                .toList());
    }

    @Override
    public String toString() {
        return brokers.stream().map(BrokerQueues::toString).collect(Collectors.joining(";"));
    }
}
