package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.keelmq.tools.internal.ClientSecurity;
import java.io.Closeable;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Lets the benchmark produce and consume through KeelMQ's public SDK. */
record KeelMqLibrary(String nameService, ClientSecurity security) implements ClientLibrary {
    @Override
    public String title() {
        return "KeelMQ's SDK";
    }

    @Override
    public AsyncProducer producer(String topic) {
        Producer producer = security.applyTo(Producer.builder(nameService)).build();
        return new AsyncProducer() {
            @Override
            public void sendAsync(byte[] body, String tag, String key, Consumer<@Nullable Throwable> done) {
                var unused = producer.sendAsync(Message.builder(topic)
                                .body(body)
                                .tag(tag)
                                .key(key)
                                .build())
                        .whenComplete((sent, failure) -> done.accept(failure));
            }

            @Override
            public void close() {
                producer.close();
            }
        };
    }

    @Override
    public Closeable consume(String group, String topic, IntConsumer handler) {
        return security.applyTo(PushConsumer.builder(nameService, group))
                .subscribe(topic)
                .start(message -> handler.accept(message.bodyBuffer().remaining()))::close;
    }
}
