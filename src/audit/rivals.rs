//! Libraries and services that do the same job. Nothing in a project shows that "Fastify" in a note is a web server, so
//! this much is known beforehand. The evidence against a name is still the project's: it has a rival, and not that one.

/// A line for each job. `=` joins the names of one product, the first as packages spell it. A capital marks a name that is
/// also a plain word, and counts only where a note writes it so.
const JOBS: &str = "\
Express=express.js fastify koa hono hapi @nestjs=nestjs elysia restify adonisjs
React=react.js vue=vue.js svelte Angular=@angular solid-js preact Lit Alpine.js=alpinejs ember.js
next.js=next nuxt=nuxt.js Remix=@remix-run gatsby astro sveltekit=@sveltejs/kit
vite webpack Parcel rollup esbuild rspack tsup
Jest vitest mocha Jasmine Ava
playwright cypress puppeteer selenium webdriverio
eslint Biome=@biomejs oxlint
prisma drizzle typeorm sequelize knex kysely mikro-orm mongoose
zod Yup joi valibot superstruct arktype io-ts class-validator typebox
redux=@reduxjs zustand jotai mobx Recoil valtio xstate pinia vuex
react-query=tanstack-query swr @apollo=apollo-client urql rtk-query
react-router wouter tanstack-router=@tanstack/react-router
react-hook-form formik final-form
axios ky superagent node-fetch undici
recharts chart.js echarts d3=d3.js Victory nivo visx apexcharts highcharts plotly matplotlib Altair bokeh seaborn
tailwindcss=tailwind Bootstrap bulma unocss styled-components @emotion
@mui=material-ui=mui chakra-ui=chakra mantine antd=ant-design @radix-ui=radix-ui=shadcn headlessui daisyui vuetify \
    element-plus primevue naive-ui
framer-motion=motion-react react-spring gsap animejs
lucide heroicons react-icons fontawesome @phosphor-icons react-feather tabler-icons
date-fns dayjs moment.js=moment luxon
winston pino bunyan log4js
socket.io sockjs signalr Pusher Ably
next-auth=auth.js better-auth Clerk auth0 Passport=passport.js lucia keycloak okta
leaflet mapbox maplibre openlayers
three.js=three babylonjs=babylon.js pixi.js phaser
monaco-editor=monaco codemirror tiptap prosemirror Quill Lexical Slate
Electron tauri wails
bullmq bee-queue pg-boss Celery dramatiq huey arq apscheduler rq sidekiq resque hangfire Quartz
Commander yargs oclif Meow
ethers=ethers.js viem web3.js=web3
hardhat Foundry Truffle
i18next next-intl react-intl lingui vue-i18n
Sharp jimp Pillow opencv
fastapi Flask django Sanic Tornado litestar Quart Bottle Falcon Pyramid
streamlit gradio nicegui
sqlalchemy peewee tortoise-orm=Tortoise sqlmodel
pydantic Marshmallow msgspec cerberus
httpx aiohttp
Click typer docopt
pytest nose2
Ruff flake8 pylint
mypy pyright
Poetry pipenv pdm
loguru structlog
pandas polars dask
xgboost lightgbm catboost
torch=pytorch tensorflow jax keras
langchain llama-index Haystack crewai autogen
chromadb=chroma pinecone qdrant weaviate milvus faiss pgvector lancedb
beautifulsoup=beautifulsoup4=bs4 scrapy selectolax cheerio
pyqt5 pyqt6 pyside6 pyside2 wxpython kivy customtkinter flet
pygame pyglet
openpyxl xlsxwriter exceljs xlsx=sheetjs
pymupdf pdfplumber pypdf pypdf2 pdfminer
aiogram python-telegram-bot pyrogram telethon telegraf grammy telebot telegram-bot-api
uvicorn gunicorn hypercorn daphne
Gin Echo Fiber chi=go-chi gorilla/mux httprouter beego
Cobra Kingpin urfave/cli
gorm sqlc sqlx Diesel sea-orm rusqlite pgx
zerolog logrus Zap
Viper koanf
chromedp go-rod colly
bubbletea tview termui gocui ratatui Cursive Textual urwid
modernc.org/sqlite go-sqlite3
axum actix-web=actix Rocket Warp Poem
tokio async-std smol
Clap structopt argh
reqwest ureq isahc
anyhow eyre miette snafu
egui Iced slint dioxus Yew leptos
Bevy macroquad ggez
spring-boot quarkus micronaut ktor dropwizard javalin
hibernate mybatis jooq
flyway liquibase
junit testng kotest spock
mockito mockk easymock
Jackson gson moshi
Retrofit okhttp Volley
Hilt=Dagger koin
Coil Glide Picasso
entityframeworkcore=ef-core dapper nhibernate
serilog nlog log4net
xunit nunit mstest
moq nsubstitute fakeiteasy
riverpod flutter_bloc getx
Hive isar sqflite objectbox
laravel symfony codeigniter cakephp
Rails sinatra hanami
rspec minitest
postgres=postgresql=psycopg=psycopg2=asyncpg=pg=npgsql mysql mariadb mongodb=mongo=mongoose=pymongo \
    sqlite=sqlite3 sqlserver=sql-server=mssql dynamodb cassandra cockroachdb duckdb clickhouse
redis=ioredis memcached valkey
kafka rabbitmq=amqp=amqplib nats activemq Pulsar
elasticsearch opensearch meilisearch typesense algolia solr
supabase firebase appwrite pocketbase Convex
Stripe Paddle paypal braintree lemonsqueezy razorpay
Resend sendgrid mailgun Postmark nodemailer
Sentry rollbar bugsnag
posthog mixpanel Amplitude Plausible
nginx caddy traefik haproxy Envoy
terraform pulumi Bicep
vercel netlify heroku Railway fly.io=flyctl
jinja2=jinja mako Chameleon nunjucks ejs Pug Handlebars Mustache Twig thymeleaf freemarker Tera askama
bcrypt=bcryptjs argon2 scrypt
pyjwt python-jose authlib
markdown-it Marked Showdown mistune
reportlab weasyprint fpdf=fpdf2 pdfkit jspdf pdfmake pdf-lib dompdf tcpdf mpdf
sonner react-hot-toast react-toastify notistack
dnd-kit=@dnd-kit react-dnd react-beautiful-dnd sortablejs
react-window react-virtualized react-virtuoso
Multer formidable busboy
html2canvas dom-to-image html-to-image
lodash ramda Underscore
Turborepo=turbo lerna nx
Husky lefthook
dexie localforage pouchdb
async-storage=asyncstorage mmkv watermelondb
tesseract=pytesseract easyocr paddleocr
Whisper=faster-whisper vosk deepgram assemblyai
spacy nltk gensim
Alembic yoyo-migrations Goose golang-migrate
protobuf flatbuffers capnproto
googletest=gtest catch2 doctest cppunit
glfw sdl2 sfml raylib
alamofire Moya
phpunit Pest codeception
mediatr Wolverine
automapper mapster
Grafana kibana";

/// One product, by all its names.
#[derive(Clone, Copy, PartialEq)]
pub struct Product {
    job: &'static str,
    names: &'static str,
    /// Whether the name that it was found by is a plain word too.
    pub is_word: bool,
}

/// The name less all that notes vary: its case, its spaces and its marks.
fn key(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}

/// Adds a byte to the hash of a [`key`].
const fn mix(hash: usize, byte: u8) -> usize {
    (hash * 31 + byte.to_ascii_lowercase() as usize) % SLOTS
}

/// Packages have these names, but a note that writes one seldom means the package.
const PACKAGES_ALONE: &str = "next three moment web3 pg @emotion @apollo";

/// A prime, at least twice the number of names.
const SLOTS: usize = 4093;

/// Where each name ends in [`JOBS`], by its hash; 0 marks a free slot. The compiler fills it, so no process has to.
static ENDS: [u16; SLOTS] = {
    let (text, mut slots, mut at, mut hash) = (JOBS.as_bytes(), [0; SLOTS], 0, 0);
    while at <= text.len() {
        if at == text.len() || matches!(text[at], b' ' | b'=' | b'\n') {
            while slots[hash] != 0 {
                hash = (hash + 1) % SLOTS;
            }
            (slots[hash], hash) = (at as u16, 0);
        } else if text[at].is_ascii_alphanumeric() {
            hash = mix(hash, text[at]);
        }
        at += 1;
    }
    slots
};

/// The stretch of [`JOBS`] around `at` that none of `marks` breaks.
fn around(at: usize, marks: &[char]) -> &'static str {
    let start = JOBS[..at].rfind(marks).map_or(0, |mark| mark + 1);
    JOBS[start..].split(marks).next().unwrap_or_default()
}

impl Product {
    pub fn called(name: &str) -> Option<Product> {
        let ends = (key(name).fold(0, mix)..).map(|slot| usize::from(ENDS[slot % SLOTS])).take_while(|end| *end != 0);
        let (end, own) = ends
            .map(|end| (end, around(end, &[' ', '=', '\n'])))
            .find(|(_, own)| name.is_ascii() && key(own).eq(key(name)) && !crate::text::among(PACKAGES_ALONE, own))?;
        let is_word = own.starts_with(char::is_uppercase);
        // "Roll-up" is a word of the language.
        let is_split = name.contains('-') && own.chars().all(char::is_alphabetic);
        (!is_split && (!is_word || name.starts_with(char::is_uppercase))).then(|| Product {
            job: around(end, &['\n']),
            names: around(end, &[' ', '\n']),
            is_word,
        })
    }

    /// What is the same under each of its names.
    pub fn id(self) -> &'static str {
        self.names
    }

    /// Its names, in lower case.
    pub fn names(self) -> impl Iterator<Item = String> {
        self.names.split('=').map(str::to_lowercase)
    }

    pub fn rivals(self) -> impl Iterator<Item = Product> {
        self.job.split(' ').filter(move |names| *names != self.names).map(move |names| Product { names, ..self })
    }

    pub fn is_rival_of(self, other: Product) -> bool {
        self.job == other.job && self.names != other.names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_is_known_by_any_spelling_and_a_plain_word_only_by_its_capital() {
        let [motion, spring] = ["Framer Motion", "react-spring"].map(|name| Product::called(name).unwrap());
        assert!(motion.is_rival_of(spring) && motion.rivals().any(|it| it == spring));
        assert!(!Product::called("Postgres").unwrap().is_rival_of(Product::called("PostgreSQL").unwrap()));
        assert!(Product::called("Echo").is_some());
        assert!(["echo", "Next", "Three", "tide"].iter().all(|word| Product::called(word).is_none()));
    }
}
