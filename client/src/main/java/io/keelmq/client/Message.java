package io.keelmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.internal.message.SystemProperties;
import io.keelmq.message.internal.PropertyName;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds a message to send. Immutable. Each send stores a new message with a new id, unless an {@link Builder#id id} is
 * set.
 */
public final class Message {
    /** The largest body that the protocol can carry. Brokers have a lower limit, {@code maxMessageSize}. */
    public static final int MAX_BODY_BYTES = Preconditions.MAX_BODY_BYTES;

    private final String topic;
    private final byte[] body;
    private final @Nullable String id;
    private final @Nullable String tag;
    private final List<String> keys;
    private final Map<String, String> properties;
    private final @Nullable String orderingKey;
    private final @Nullable Duration delay;
    private final @Nullable Instant deliverAt;
    private final @Nullable Duration timeToLive;

    private Message(Builder builder, byte[] body) {
        topic = builder.topic;
        this.body = body;
        id = builder.id;
        tag = builder.tag;
        keys = List.copyOf(builder.keys);
        properties = Map.copyOf(builder.properties);
        orderingKey = builder.orderingKey;
        delay = builder.delay;
        deliverAt = builder.deliverAt;
        timeToLive = builder.timeToLive;
    }

    /** Creates a message that has only a body, encoded as UTF-8. */
    public static Message of(String topic, String body) {
        return builder(topic).body(body).build();
    }

    /** Creates a message that has only a body. The array is copied. */
    public static Message of(String topic, byte[] body) {
        return builder(topic).body(body).build();
    }

    /**
     * Returns a builder for a message to this topic. A topic name has up to 127 characters of {@code a-z A-Z 0-9 _ - %
     * |}.
     */
    public static Builder builder(String topic) {
        return new Builder(topic);
    }

    /** Returns the topic to send to. */
    public String topic() {
        return topic;
    }

    /** Returns a read-only view of the body. */
    public ByteBuffer body() {
        return ByteBuffer.wrap(body).asReadOnlyBuffer();
    }

    /** Returns the id; empty if the producer generates one. */
    public Optional<String> id() {
        return Optional.ofNullable(id);
    }

    /** See {@link Builder#tag}. */
    public Optional<String> tag() {
        return Optional.ofNullable(tag);
    }

    /** See {@link Builder#key}. */
    public List<String> keys() {
        return keys;
    }

    /** See {@link Builder#property}. */
    public Map<String, String> properties() {
        return properties;
    }

    /** See {@link Builder#orderingKey}. */
    public Optional<String> orderingKey() {
        return Optional.ofNullable(orderingKey);
    }

    /** See {@link Builder#delay}. */
    public Optional<Duration> delay() {
        return Optional.ofNullable(delay);
    }

    /** See {@link Builder#deliverAt}. */
    public Optional<Instant> deliverAt() {
        return Optional.ofNullable(deliverAt);
    }

    /** See {@link Builder#timeToLive}. */
    public Optional<Duration> timeToLive() {
        return Optional.ofNullable(timeToLive);
    }

    /** Returns the user properties together with the system properties that carry the other attributes. */
    Map<String, String> allProperties(String assignedId) {
        Map<String, String> all = new LinkedHashMap<>(properties);
        all.put(PropertyName.UNIQ_KEY.text(), assignedId);
        tag().ifPresent(value -> all.put(PropertyName.TAGS.text(), value));
        if (!keys.isEmpty()) {
            all.put(PropertyName.KEYS.text(), String.join(" ", keys));
        }
        orderingKey().ifPresent(key -> all.put(SystemProperties.ORDERING_KEY, key));
        delay().ifPresent(time -> all.put(PropertyName.TIMER_DELAY_MS.text(), Long.toString(time.toMillis())));
        deliverAt()
                .ifPresent(time -> all.put(PropertyName.TIMER_DELIVER_MS.text(), Long.toString(time.toEpochMilli())));
        timeToLive().ifPresent(time -> all.put(PropertyName.TIME_TO_LIVE.text(), Long.toString(time.toMillis())));
        return all;
    }

    @Override
    public String toString() {
        return "message of " + body.length + " bytes for " + topic;
    }

    /** Builds a message. Strings must not be empty or contain U+0001 or U+0002. Not thread-safe. */
    public static final class Builder {
        private final String topic;
        private final List<String> keys = new ArrayList<>();
        private final Map<String, String> properties = new HashMap<>();
        private byte @Nullable [] body;
        private @Nullable String id;
        private @Nullable String tag;
        private @Nullable String orderingKey;
        private @Nullable Duration delay;
        private @Nullable Instant deliverAt;
        private @Nullable Duration timeToLive;

        private Builder(String topic) {
            this.topic = Preconditions.topic(topic);
        }

        /** Sets the body, which is copied and must not be empty. Brokers accept up to 4 MiB by default. */
        public Builder body(byte[] value) {
            body = Preconditions.body(value).clone();
            return this;
        }

        /** Sets the body, encoded as UTF-8. */
        public Builder body(String text) {
            body = Preconditions.body(text.getBytes(UTF_8));
            return this;
        }

        /**
         * Sets the message id, which must not contain spaces. A KeelMQ topic with de-duplication stores each id once.
         */
        public Builder id(String value) {
            id = Preconditions.word("an id", value);
            return this;
        }

        /** Sets the tag, which consumers can {@link Filter#tags filter} by at almost no cost. */
        public Builder tag(String value) {
            tag = Preconditions.tag(value);
            return this;
        }

        /** Adds a key by which the message can be {@link Admin#findByKey looked up}. It must not contain spaces. */
        public Builder key(String value) {
            keys.add(Preconditions.word("a key", value));
            return this;
        }

        /**
         * Sets a user property, which {@link Filter#sql SQL filters} can test. All properties together are limited to
         * about 32,000 bytes.
         */
        public Builder property(String name, String value) {
            if (SystemProperties.isReserved(Preconditions.text("a property's name", name))) {
                throw new IllegalArgumentException("the property " + name + " is reserved; choose another name");
            }
            properties.put(name, Preconditions.text("the value of " + name, value));
            return this;
        }

        /**
         * Sets the ordering key. Messages with the same key go to one queue, in the order in which one producer sent
         * them. The queue is the one that RocketMQ's {@code SelectMessageQueueByHash} picks among the queues that the
         * topic had when its first keyed message was sent. On RocketMQ brokers it changes with the number of queues.
         */
        public Builder orderingKey(String value) {
            orderingKey = Preconditions.text("an ordering key", value);
            return this;
        }

        /** Delays delivery by this long from when the broker stores the message. Replaces {@link #deliverAt}. */
        public Builder delay(Duration value) {
            delay = Preconditions.notNegative("a delay", value);
            deliverAt = null;
            return this;
        }

        /**
         * Delays delivery until this time by the broker's clock. A time in the past delivers at once. Replaces {@link
         * #delay}.
         */
        public Builder deliverAt(Instant value) {
            deliverAt = Preconditions.time(value);
            delay = null;
            return this;
        }

        /** Expires the message once it has been in its queue this long. RocketMQ ignores this. */
        public Builder timeToLive(Duration value) {
            timeToLive = Preconditions.positive("a time to live", value);
            return this;
        }

        /** Creates the message, which needs a body. The builder can be reused. */
        public Message build() {
            if (body == null) {
                throw new IllegalStateException("a message needs a body");
            }
            return new Message(this, body);
        }
    }
}
