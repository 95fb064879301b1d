FROM golang:1.26.8-trixie
WORKDIR /src
ARG PROGRAMS="postgres chromium firefox prometheus python node curl jq psql"
COPY deploy/setup.sh deploy/
RUN tr -d '\r' <deploy/setup.sh >/setup.sh && sh /setup.sh $PROGRAMS
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# A copy made on Windows may have CRLF line ends and no execute bits.
RUN sed -i 's/\r$//' Makefile && install /setup.sh deploy/setup.sh
CMD ["make", "test"]
