package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

type client struct {
	server string
	token  string
}

// reply holds the fields of every route's answer.
type reply struct {
	Text  string   `json:"text"`
	IDs   []string `json:"ids"`
	Error string   `json:"error"`
}

func (c client) put(id string, text []byte) error {
	_, err := c.call(http.MethodPut, "/notes/"+url.PathEscape(id), text)
	return err
}

func (c client) get(id string) (string, error) {
	answer, err := c.call(http.MethodGet, "/notes/"+url.PathEscape(id), nil)
	return answer.Text, err
}

func (c client) search(query string) ([]string, error) {
	answer, err := c.call(http.MethodGet, "/search?q="+url.QueryEscape(query), nil)
	return answer.IDs, err
}

func (c client) call(method, path string, body []byte) (reply, error) {
	request, err := http.NewRequest(method, strings.TrimRight(c.server, "/")+path, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()

	var answer reply
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return reply{}, fmt.Errorf("%s: the answer is not JSON: %w", response.Status, err)
	}
	if response.StatusCode != http.StatusOK {
		return reply{}, fmt.Errorf("%s: %s", response.Status, answer.Error)
	}
	return answer, nil
}
