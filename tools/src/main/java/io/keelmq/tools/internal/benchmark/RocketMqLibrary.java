package io.keelmq.tools.internal.benchmark;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the benchmark produce and consume through RocketMQ's client. KeelMQ does not ship that client, so it is loaded
 * from a class path that the user gives and called by reflection.
 */
final class RocketMqLibrary implements ClientLibrary {
    private interface Reflective<T> {
        T run() throws ReflectiveOperationException;
    }

    private interface Listener {
        @Nullable
        Object onCall(String method, Object[] arguments) throws ReflectiveOperationException;
    }

    private final String nameService;
    /** Never closed: the client's threads end some time after its shutdown, and may still load classes. */
    private final URLClassLoader loader;

    /** The entries of the class path are jars, folders, or {@code folder/*} for all the jars in one. */
    RocketMqLibrary(String nameService, String classPath) throws IOException {
        this.nameService = nameService;
        List<URL> urls = new ArrayList<>();
        for (String entry : classPath.strip().split(File.pathSeparator, -1)) {
            boolean allJars = entry.endsWith("*");
            Path path = Path.of(allJars ? entry.substring(0, entry.length() - 1) : entry);
            try (Stream<Path> paths =
                    allJars ? Files.list(path).filter(jar -> jar.toString().endsWith(".jar")) : Stream.of(path)) {
                for (Path each : paths.sorted().toList()) {
                    urls.add(each.toUri().toURL());
                }
            }
        }
        loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        reflect(() -> type("client.producer.DefaultMQProducer"));
    }

    @Override
    public String title() {
        return "RocketMQ's client";
    }

    @Override
    public AsyncProducer producer(String topic) throws IOException {
        Object producer = reflect(() -> client("client.producer.DefaultMQProducer", "benchmark"));
        Class<?> message = reflect(() -> type("common.message.Message"));
        Class<?> callback = reflect(() -> type("client.producer.SendCallback"));
        Constructor<?> newMessage =
                reflect(() -> message.getConstructor(String.class, String.class, String.class, byte[].class));
        Method send = reflect(() -> producer.getClass().getMethod("send", message, callback));
        Closeable running = start(producer);
        return new AsyncProducer() {
            @Override
            public void sendAsync(byte[] body, String tag, String key, Consumer<@Nullable Throwable> done)
                    throws IOException {
                reflect(() -> Optional.ofNullable(send.invoke(
                        producer,
                        newMessage.newInstance(topic, tag, key, body),
                        implement(callback, (method, arguments) -> {
                            done.accept(method.equals("onSuccess") ? null : (Throwable) arguments[0]);
                            return null;
                        }))));
            }

            @Override
            public void close() throws IOException {
                running.close();
            }
        };
    }

    @Override
    public Closeable consume(String group, String topic, IntConsumer handler) throws IOException {
        return start(reflect(() -> {
            Object consumer = client("client.consumer.DefaultMQPushConsumer", group);
            Class<?> from = type("common.consumer.ConsumeFromWhere");
            Class<?> listener = type("client.consumer.listener.MessageListenerConcurrently");
            Object success = type("client.consumer.listener.ConsumeConcurrentlyStatus")
                    .getField("CONSUME_SUCCESS")
                    .get(null);
            Method getBody = type("common.message.Message").getMethod("getBody");
            Class<?> kind = consumer.getClass();
            kind.getMethod("setConsumeFromWhere", from)
                    .invoke(consumer, from.getField("CONSUME_FROM_FIRST_OFFSET").get(null));
            kind.getMethod("subscribe", String.class, String.class).invoke(consumer, topic, "*");
            kind.getMethod("registerMessageListener", listener)
                    .invoke(consumer, implement(listener, (method, arguments) -> {
                        for (Object message : (List<?>) arguments[0]) {
                            handler.accept(((byte[]) getBody.invoke(message)).length);
                        }
                        return success;
                    }));
            return consumer;
        }));
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return loader.loadClass("org.apache.rocketmq." + name);
    }

    private Object implement(Class<?> type, Listener listener) {
        return Proxy.newProxyInstance(
                loader,
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(listener, arguments)
                        : listener.onCall(method.getName(), arguments));
    }

    private Object client(String type, String group) throws ReflectiveOperationException {
        Object client = type(type).getConstructor(String.class).newInstance(group);
        client.getClass().getMethod("setNamesrvAddr", String.class).invoke(client, nameService);
        return client;
    }

    private Closeable start(Object client) throws IOException {
        reflect(() -> Optional.ofNullable(client.getClass().getMethod("start").invoke(client)));
        return () -> reflect(() ->
                Optional.ofNullable(client.getClass().getMethod("shutdown").invoke(client)));
    }

    /** The client finds its logging through the context class loader, which its threads inherit. */
    private <T> T reflect(Reflective<T> call) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return call.run();
        } catch (InvocationTargetException e) {
            throw new IOException("RocketMQ's client has failed: " + e.getCause(), e);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new IOException(
                    "--official-client must name rocketmq-client 4.9 or 5.x with its dependencies: " + e, e);
        } finally {
            thread.setContextClassLoader(own);
        }
    }
}
