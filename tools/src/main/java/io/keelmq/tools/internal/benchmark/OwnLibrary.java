package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.ClientBuilder;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.keelmq.client.Tls;
import io.keelmq.client.internal.connection.Protection;
import io.keelmq.client.internal.connection.TlsFiles;
import java.io.Closeable;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** KeelMQ's SDK, through its public API. */
record OwnLibrary(String nameService, Protection protection) implements ClientLibrary {
    @Override
    public String title() {
        return "KeelMQ's SDK";
    }

    @Override
    public Sends producer(String topic) {
        Producer producer = guarded(Producer.builder(nameService)).build();
        return new Sends() {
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
        return guarded(PushConsumer.builder(nameService, group))
                .subscribe(topic)
                .start(message -> handler.accept(message.bodyBuffer().remaining()))::close;
    }

    private <B extends ClientBuilder<B>> B guarded(B builder) {
        Optional.ofNullable(protection.user()).ifPresent(user -> builder.credentials(user.name(), user.secret()));
        TlsFiles files = protection.tls();
        if (files == null) {
            return builder;
        }
        Tls tls = Optional.ofNullable(files.authorities()).map(Tls::trusting).orElseGet(Tls::verified);
        Path certificate = files.certificate();
        Path key = files.key();
        return builder.tls(certificate == null || key == null ? tls : tls.withCertificate(certificate, key));
    }
}
