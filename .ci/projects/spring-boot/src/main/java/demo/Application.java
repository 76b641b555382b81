package demo;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.netty.channel.Channel;
import java.nio.charset.StandardCharsets;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The embedded broker, the SDK and RocketMQ's client together, on the library versions that Spring Boot 3 sets. */
@SpringBootApplication
public class Application {
    private final BlockingQueue<String> received = new LinkedBlockingQueue<>();

    @Bean
    EmbeddedBroker broker() {
        return EmbeddedBroker.start();
    }

    @Bean
    Producer producer(EmbeddedBroker broker) {
        return Producer.builder(broker.nameService()).build();
    }

    @Bean(initMethod = "start", destroyMethod = "shutdown")
    DefaultMQProducer official(EmbeddedBroker broker) {
        DefaultMQProducer producer = new DefaultMQProducer("official");
        producer.setNamesrvAddr(broker.nameService());
        producer.setSendMsgTimeout(30_000);
        return producer;
    }

    @Bean
    PushConsumer consumer(EmbeddedBroker broker) {
        return PushConsumer.builder(broker.nameService(), "readers")
                .subscribe("greetings")
                .start(message -> received.add(message.bodyText()));
    }

    public static void main(String[] args) throws Exception {
        try (var context = SpringApplication.run(Application.class, args)) {
            context.getBean(Producer.class).send(Message.of("greetings", "sdk"));
            context.getBean(DefaultMQProducer.class)
                    .send(new org.apache.rocketmq.common.message.Message(
                            "greetings", "official".getBytes(StandardCharsets.UTF_8)));
            TreeSet<String> both = new TreeSet<>();
            for (int i = 0; i < 2; i++) {
                both.add(context.getBean(Application.class).received.poll(60, TimeUnit.SECONDS));
            }
            System.out.println(String.join(", ", both.descendingSet()) + " on Netty "
                    + Channel.class.getPackage().getImplementationVersion());
        }
    }
}
